"""What `conform record` puts into the Python program that it runs."""
