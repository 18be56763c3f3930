#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "linalg/types.hpp"

namespace rockelm {

struct OutOfTime : std::runtime_error {
  OutOfTime() : std::runtime_error("The time is up.") {}
};

// What one call may use, and its link to the caller. Threads live only inside `parallel_for`, so a
// fork between calls inherits no locks.
class Runtime {
 public:
  // `poll` throws to interrupt. It and `progress` run only on the thread that built the runtime.
  // After `seconds`, which may be infinite, a check throws OutOfTime.
  Runtime(int threads, double memory_bytes, double seconds, std::function<void()> poll,
          std::function<void(double)> progress);

  // For a step inside a loop that already has its threads and its checks.
  static const Runtime& serial();

  int threads() const { return threads_; }
  double memory_bytes() const { return memory_bytes_; }

  // Throws if the work should stop. Cheap, and callable from any thread.
  void check() const;

  // Reports one solver step and the quantity that it compares with its tolerance.
  void report(double residual) const;

  // Runs body(task) for each task in [0, tasks). A call from within a body, through any runtime, gets only
  // the threads that the outer loop leaves idle, and stops when that loop does.
  void parallel_for(Index tasks, const std::function<void(Index)>& body) const;

  // Runs body(first, count) over [0, total) in pieces of `piece`.
  void parallel_ranges(Index total, Index piece, const std::function<void(Index, Index)>& body) const;

  // Runs body(job, step) for the steps of each job in order. Between steps a job yields its thread to one
  // that waits, so that a few long jobs end together even if the threads differ in speed.
  void take_turns(Index jobs, Index steps, const std::function<void(Index, Index)>& body) const;

 private:
  using Clock = std::chrono::steady_clock;

  int threads_;
  double memory_bytes_, seconds_;
  std::function<void()> poll_;
  std::function<void(double)> progress_;
  std::thread::id owner_ = std::this_thread::get_id();
  const Clock::time_point built_ = Clock::now();
  mutable Clock::time_point last_poll_ = built_;
};

// Refuses a job that needs more than the machine has. The message is `what`, the sizes, then `remedy`.
void require_memory(double bytes, const std::string& what, const std::string& remedy);

// An uninitialised matrix, on huge pages where the system has them: first touch is several times cheaper.
Matrix large_matrix(Index rows, Index columns);

}  // namespace rockelm
