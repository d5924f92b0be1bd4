#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/call.h"
#include "core/file_stamps.h"
#include "core/outcome.h"

namespace conform {

/// One way of running an implementation. A subject is checked in each; a reference uses its first.
struct Mode {
  std::string name;  ///< empty for the ordinary way
  bool symbolic = false;
  /// One generated case in so many is tried in this mode.
  int period = 1;
};

enum class Devices {
  Labels,   ///< it takes any device and says where results lie
  CpuOnly,  ///< it takes CPU tensors alone
  Own,      ///< it moves every call to a device of its own, so the devices of results say nothing
  Cuda,     ///< the same with cuda:0. As a reference, it has its subject go there too
  Real,     ///< it takes CPU tensors, or those of a reference on cuda:0
};

enum class Autograd {
  None,
  Flags,     ///< its results say whether they require a gradient
  Backward,  ///< it also computes gradients
};

struct Capabilities {
  bool holds_data = false;    ///< it allocates its arguments and computes values
  bool gives_bounds = false;  ///< its values come with error bounds
  bool all_dtypes = false;    ///< it takes more than the standard dtypes
  Devices devices = Devices::Labels;
  std::vector<Mode> modes{Mode{}};
  /// The cases for each overload that a run makes unless told otherwise: about a second's worth.
  int usual_cases = 2000;
  /// Its tensors lie in storages. If not, it knows no strides, aliasing, mutation or `out=`.
  bool has_storage = true;
  /// It takes a good part of a second for each new set of ranks, dtypes and non-tensor arguments.
  bool compiles = false;
  /// If it holds data: calls with a larger tensor are not given to it, and count as declined.
  std::int64_t most_elements = kMaxAllocated;
  /// Its `run_many` is faster than its `run`.
  bool runs_ahead = false;
  /// All its modes run the same code, so a long run tries the later ones on a falling share of
  /// cases.
  bool modes_share_kernels = false;
  /// It runs in a process of its own, in which a call may leave something behind for the next.
  bool keeps_state = false;
  /// Modes that stop short of the full work. A fault that one of them shows is shrunk there.
  std::vector<Mode> cheaper_modes;
  Autograd autograd = Autograd::None;
  bool answers_questions = false;  ///< see `Request::question`
  bool runs_programs = false;
  /// If not, its results may have any strides, though they share storage as the reference's do.
  bool keeps_layouts = true;
  /// As a graph pass: it rewrites a program, and eager's own kernels run what comes out.
  bool only_rewrites = false;
  /// Of a compiler, in order. A mode named "MODE until STAGE" leaves the later ones out.
  std::vector<std::string> stages;

  bool has_own_device() const { return devices == Devices::Own || devices == Devices::Cuda; }
  /// As torch.compile: it takes all that eager does, and compiles many calls in one graph.
  bool compiles_graphs() const { return compiles && has_storage; }
};

struct Request {
  const Call& call;
  Mode mode;
  bool wants_values = false;
  /// In a symbolic mode: the same call with other sizes, strides and SymInt arguments. Ranks,
  /// dtypes, list lengths and all other arguments are as in `call`.
  std::span<const Call> resized;
  /// The share of the usual time limit after which the call counts as hung.
  double patience = 1;
  /// After so many seconds it is given up, with no verdict.
  double time_left = std::numeric_limits<double>::infinity();
  /// Nothing that was compiled for another call may serve this one.
  bool is_alone = false;
  /// The user gave it, so it gets all the memory that a call may have.
  bool is_given = false;
  bool wants_gradients = false;
  /// If not 0: the seed of a slight change to the incoming gradients, and to each step of a
  /// program.
  int gradient_nudge = 0;
  /// JSON that asks something about the call, instead of its outcome. The answer is the message.
  std::string_view question;
};

/// Anything that can be a subject or a reference. Each job has its own, used from one thread.
class Implementation {
 public:
  virtual ~Implementation() = default;

  virtual std::string name() const = 0;
  virtual const Capabilities& capabilities() const = 0;
  /// Whether it is meant to have the operator. If it is, yet has no kernel, that is a finding.
  virtual bool covers(const Schema& schema) const = 0;
  virtual Outcome run(const Request& request) = 0;
  /// The outcomes of several calls of one operator. It may stop early, but not before the first.
  virtual std::vector<Outcome> run_many(std::span<const Request> requests) {
    std::vector<Outcome> outcomes;
    for (const Request& request : requests) {
      if (outcomes.emplace_back(run(request)).status == Status::Crashed) break;
    }
    return outcomes;
  }
  /// Drops all that earlier calls may have left behind, such as a damaged heap.
  virtual void restart() {}
  /// The files that calls have loaded since this was last asked, and no call had before.
  virtual FileStamps take_loaded_files() { return {}; }
};

}  // namespace conform
