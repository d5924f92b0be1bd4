#pragma once

namespace conform {

/// From here on, SIGINT and SIGTERM ask the run to stop and keep its results. A second one kills.
void catch_interrupts();
bool is_interrupted();

}  // namespace conform
