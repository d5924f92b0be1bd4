#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "cli/backend.h"
#include "cli/commands.h"
#include "cli/out_folder.h"
#include "cli/output.h"
#include "cli/scripts.h"
#include "core/error.h"
#include "harness/run/interrupt.h"

namespace conform {
namespace {

int run_command_of(const Options& options, Workbench& workbench) {
  switch (options.command) {
    case Command::Check:
      return run_check(options, workbench);
    case Command::Fuzz:
      return run_fuzz(options, workbench);
    case Command::Nightly:
      return run_nightly(options, workbench);
    case Command::Replay:
    case Command::Shrink:
      return run_stored_cases(options, workbench);
    case Command::Prove:
      return run_prove(options, workbench);
    case Command::Tolerance:
      return run_tolerance(options, workbench);
    case Command::List:
      return run_list(options, workbench);
    case Command::Report:
      return run_report(options);
    case Command::Accept:
      return run_accept(options);
    case Command::Upgrade:
      return run_upgrade(options, workbench);
    case Command::Pack:
      return run_pack(options, workbench);
    case Command::Export:
      return run_export(options, workbench);
    case Command::Record:
      return run_record(options);
    case Command::Completion:
      break;
  }
  print_output(embedded_text(script_files(), "completion.bash"));
  return kClean;
}

/// Tells of the exception that is being handled, and returns the exit status.
int report_failure() {
  try {
    if (std::current_exception()) throw;
    print_error("an internal error");
  } catch (const std::bad_alloc&) {
    std::fputs("conform: out of memory\n", stderr);
  } catch (const std::exception& error) {
    if (is_interrupted()) return kInterrupted;
    print_error(error.what());
  } catch (...) {
    print_error("an exception of an unknown type");
  }
  return kCouldNotRun;
}

void turn_deaths_into_errors() {
  std::set_terminate([] { _exit(report_failure()); });
  // A write beyond a quota or to a closed pipe should fail as on a full disk, and not kill. Unlike
  // SIG_IGN, a handler is not passed on to the programs that we start.
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, [](int /*signal*/) {});
}

}  // namespace

int run(int argc, const char* const* argv, const std::vector<Backend>& backends) {
  turn_deaths_into_errors();
  try {
    require_output();
    std::variant<Options, int> parsed = parse_command_line(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    auto& options = std::get<Options>(parsed);
    catch_interrupts();
    if (options.is_part || options.worker.descriptor) prctl(PR_SET_PDEATHSIG, SIGKILL);
    keep_out_off_inputs(options);
    Workbench workbench;
    add_backends(backends, options, workbench);
    return run_command_of(options, workbench);
  } catch (...) {
    return report_failure();
  }
}

}  // namespace conform
