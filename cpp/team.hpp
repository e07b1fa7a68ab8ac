// Shares a list of tasks between its caller and helpers that wait by spinning.
//
// A solver's pass may last 300 microseconds, and waking a Python thread takes a third of that.
// The helpers are the threads of emofast/_kernels/pool.py, which stay here between passes.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "arrays.hpp"

namespace emofast {

// Task i belongs to seat i % size, so that a thread meets the same rows in every pass and finds
// them in its cache. A thread that has run out takes the others' tasks. Seat 0 is the caller's.
class Team {
 public:
  explicit Team(Index size) : size_(size), seats_(size) {}

  // Keeps the helpers from leaving just now. Returns the seats that need a thread in `help`.
  std::vector<Index> recruit() {
    last_needed_ = Clock::now();
    std::vector<Index> vacant;
    for (Index seat = 1; seat < size_; ++seat)
      if (!seats_[seat].taken.exchange(true)) vacant.push_back(seat);
    return vacant;
  }

  // Takes tasks until none has come for a while.
  void help(Index seat) {
    while (unfinished_ || Clock::now() - last_needed_.load() < kPatience) {
      if (seats_[seat].unclaimed) take_tasks(seat);
      std::this_thread::yield();
    }
    seats_[seat].taken = false;
  }

  // Calls task(0) to task(count - 1), for one caller at a time. Each thread first reads `shared`
  // from end to end: what other cores have written arrives ten times faster in order than at
  // random.
  void run(Index count, const std::function<void(Index)>& task, Span<const Byte> shared) {
    task_ = &task, count_ = count, shared_ = shared, error_ = nullptr, failed_ = false;
    unfinished_ = count;
    for (Index seat = 0; seat < size_; ++seat) seats_[seat].unclaimed = share(seat);
    for (take_tasks(0); unfinished_;) std::this_thread::yield();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Longer than Python takes between two passes, and too short to keep a core from other work.
  static constexpr std::chrono::microseconds kPatience{500};
  static constexpr int kCacheLine = 64;

  struct alignas(kCacheLine) Seat {
    std::atomic<Index> unclaimed = 0;
    std::atomic<bool> taken = false;
  };

  Index share(Index seat) const { return (count_ - seat + size_ - 1) / size_; }

  void take_tasks(Index own_seat) {
    for (Index step = 0; step < size_; ++step) {
      const Index seat = (own_seat + step) % size_;
      for (Index left = seats_[seat].unclaimed; left > 0; left = seats_[seat].unclaimed) {
        if (!seats_[seat].unclaimed.compare_exchange_weak(left, left - 1)) continue;
        // The run cannot end before this task does, so its fields may now be read.
        if (left == share(seat)) read_shared();
        perform(seat + (share(seat) - left) * size_);
      }
    }
  }

  void read_shared() const {
    const volatile Byte* bytes = shared_.data;
    for (Index at = 0, size = shared_.size; at < size; at += kCacheLine) (void)bytes[at];
  }

  void perform(Index i) {
    try {
      (*task_)(i);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    last_needed_ = Clock::now();
    --unfinished_;
  }

  const Index size_;
  std::vector<Seat> seats_;
  const std::function<void(Index)>* task_ = nullptr;
  Index count_ = 0;
  Span<const Byte> shared_ = {};
  std::exception_ptr error_;
  std::atomic<bool> failed_ = false;
  std::atomic<Index> unfinished_ = 0;
  std::atomic<Clock::time_point> last_needed_;
};

}  // namespace emofast
