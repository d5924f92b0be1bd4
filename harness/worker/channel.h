#pragma once

#include <chrono>
#include <string>
#include <utility>

namespace conform {

/// One end of a socket pair that carries lines.
class Channel {
 public:
  enum class Read { Line, Closed, TimedOut, Interrupted };

  Channel() = default;
  Channel(Channel&& other) noexcept { *this = std::move(other); }
  Channel& operator=(Channel&& other) noexcept;
  ~Channel();

  static std::pair<Channel, Channel> make_pair();

  int descriptor() const { return descriptor_; }
  /// False if the other end is gone.
  bool send(std::string_view line);
  /// Hands the other end a copy of a descriptor.
  bool send_descriptor(int descriptor);
  Read receive(std::string& line, std::chrono::duration<double> limit);

 private:
  int descriptor_ = -1;
  std::string buffered_;
};

}  // namespace conform
