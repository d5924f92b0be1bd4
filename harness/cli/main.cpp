#include "harness/cli/commands.h"

int main(int argc, char** argv) {
  conform::Workbench workbench;
  return conform::run_program(argc, argv, workbench);
}
