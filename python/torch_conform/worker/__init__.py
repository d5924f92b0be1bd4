"""The process that runs PyTorch for the conform program. docs/architecture.md has its protocol."""
