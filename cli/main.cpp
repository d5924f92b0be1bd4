#include "cli/conform.h"

int main(int argc, char** argv) { return conform::run(argc, argv); }
