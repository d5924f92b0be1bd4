#include "harness/worker/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/error.h"
#include "harness/run/interrupt.h"

namespace conform {

Channel& Channel::operator=(Channel&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(buffered_, other.buffered_);
  std::swap(taken_, other.taken_);
  return *this;
}

void Channel::close() {
  if (descriptor_ >= 0) ::close(descriptor_);
  descriptor_ = -1;
}

std::pair<Channel, Channel> Channel::make_pair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw InputError("cannot open a socket to a worker: {}", std::strerror(errno));
  }
  return {Channel(ends[0]), Channel(ends[1])};
}

bool Channel::send(std::string_view line) {
  const std::string text = std::string(line) + '\n';
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t sent = ::send(descriptor_, text.data() + done, text.size() - done, MSG_NOSIGNAL);
    if (sent < 0) return false;
    done += sent;
  }
  return true;
}

bool Channel::send_descriptors(const std::array<int, 2>& descriptors) {
  char newline = '\n';
  iovec payload{&newline, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  msghdr message{.msg_iov = &payload,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof descriptors);
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
  return sendmsg(descriptor_, &message, MSG_NOSIGNAL) == 1;
}

Channel::Read Channel::receive(std::string& line, std::chrono::duration<double> limit) {
  constexpr int kWakeMilliseconds = 100;
  // An interrupted run still confirms the findings that it has.
  constexpr std::chrono::seconds kGraceWhenInterrupted{1};
  const auto start = std::chrono::steady_clock::now();
  std::size_t end = buffered_.find('\n', taken_);
  while (end == std::string::npos) {
    buffered_.erase(0, std::exchange(taken_, 0));
    pollfd waiting{descriptor_, POLLIN, 0};
    if (poll(&waiting, 1, kWakeMilliseconds) <= 0) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > limit) return Read::TimedOut;
      if (is_interrupted() && waited > kGraceWhenInterrupted) return Read::Interrupted;
      continue;
    }
    char block[1 << 16];
    const ssize_t count = read(descriptor_, block, sizeof block);
    if (count <= 0) return Read::Closed;
    buffered_.append(block, count);
    end = buffered_.find('\n', buffered_.size() - count);
  }
  line.assign(buffered_, taken_, end - taken_);
  taken_ = end + 1;
  return Read::Line;
}

}  // namespace conform
