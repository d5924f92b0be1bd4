#include <sys/prctl.h>

#include <csignal>

#include "cli/backend.h"
#include "cli/commands.h"
#include "cli/scripts.h"
#include "cli/session.h"
#include "core/error.h"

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
    case Command::Tolerance:
      return run_tolerance(options, workbench);
    case Command::List:
      return run_list(options, workbench);
    case Command::Report:
      return run_report(options);
    case Command::Accept:
      return run_accept(options);
    case Command::Pack:
      return run_pack(options);
    case Command::Export:
      return run_export(options, workbench);
    case Command::Record:
      return run_record(options);
    case Command::Completion:
      break;
  }
  fmt::print("{}", embedded_text(script_files(), "completion.bash"));
  return kClean;
}

}  // namespace

int run(int argc, const char* const* argv, const std::vector<Backend>& backends) {
  try {
    std::variant<Options, int> parsed = parse_command_line(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    auto& options = std::get<Options>(parsed);
    catch_interrupts();
    // A write beyond a quota should fail as on a full disk, and not kill.
    std::signal(SIGXFSZ, SIG_IGN);
    if (options.is_part || options.worker.descriptor) prctl(PR_SET_PDEATHSIG, SIGKILL);
    Workbench workbench;
    add_backends(backends, options, workbench);
    return run_command_of(options, workbench);
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
    return kCouldNotRun;
  } catch (const std::exception& error) {
    if (is_interrupted()) return kInterrupted;
    print_error(error.what());
    return kCouldNotRun;
  }
}

}  // namespace conform
