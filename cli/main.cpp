#include "cli/conform.h"

#ifdef CONFORM_USES_MIMALLOC
#include <cstdlib>
#include <new>

// mimalloc's own `new` aborts where it should throw. Its `delete` takes what `malloc` gives.
// NOLINTBEGIN(misc-new-delete-overloads)
void* operator new(std::size_t size) {
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void* operator new[](std::size_t size) { return operator new(size); }
// NOLINTEND(misc-new-delete-overloads)
#endif

int main(int argc, char** argv) { return conform::run(argc, argv); }
