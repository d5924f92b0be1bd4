#pragma once

#include <array>
#include <chrono>
#include <string>
#include <utility>

namespace conform {

/// One end of a socket pair that carries lines.
class Channel {
 public:
  enum class Read { Line, Closed, TimedOut, Interrupted };

  Channel() = default;
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(Channel&& other) noexcept { *this = std::move(other); }
  Channel& operator=(Channel&& other) noexcept;
  ~Channel() { close(); }

  static std::pair<Channel, Channel> make_pair();

  int descriptor() const { return descriptor_; }
  /// False if the other end is gone.
  bool send(std::string_view line);
  /// Hands the other end copies of two descriptors.
  bool send_descriptors(const std::array<int, 2>& descriptors);
  void close();
  Read receive(std::string& line, std::chrono::duration<double> limit);

 private:
  int descriptor_ = -1;
  std::string buffered_;
  std::size_t taken_ = 0;  ///< of `buffered_`, by earlier lines
};

}  // namespace conform
