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

#include "arrays.hpp"

namespace emofast {

class Team {
 public:
  // Keeps the helpers from leaving just now. Returns how many more the caller must send to `help`.
  int recruit(int wanted) {
    last_needed_ = Clock::now();
    return wanted - helpers_.exchange(wanted);
  }

  // Takes tasks until none has come for a while.
  void help() {
    while (unfinished_ || Clock::now() - last_needed_.load() < kPatience)
      if (!take_task()) std::this_thread::yield();
    --helpers_;
  }

  // Calls task(0) to task(count - 1), beginning them in that order. One caller at a time.
  void run(Index count, const std::function<void(Index)>& task) {
    task_ = &task, count_ = count, error_ = nullptr, failed_ = false;
    unfinished_ = count;
    unclaimed_ = count;
    while (unfinished_)
      if (!take_task()) std::this_thread::yield();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Longer than Python takes between two passes, and too short to keep a core from other work.
  static constexpr std::chrono::microseconds kPatience{500};

  bool take_task() {
    Index left = unclaimed_;
    do {
      if (left == 0) return false;
    } while (!unclaimed_.compare_exchange_weak(left, left - 1));
    try {
      (*task_)(count_ - left);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    last_needed_ = Clock::now();
    --unfinished_;
    return true;
  }

  const std::function<void(Index)>* task_ = nullptr;
  Index count_ = 0;
  std::exception_ptr error_;
  std::atomic<bool> failed_ = false;
  std::atomic<Index> unclaimed_ = 0, unfinished_ = 0;
  std::atomic<int> helpers_ = 0;
  std::atomic<Clock::time_point> last_needed_;
};

}  // namespace emofast
