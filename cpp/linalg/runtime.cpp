#include "linalg/runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <fstream>
#include <future>
#include <mutex>
#include <queue>
#include <utility>

#include "linalg/singles.hpp"

namespace rockelm {
namespace {

constexpr std::chrono::milliseconds kPollInterval{100};  // a contended poll costs 5 ms

struct Cancelled {};

// A loop that runs on several threads. It shares them with the loops that its tasks start.
class Loop {
 public:
  static inline thread_local Loop* current = nullptr;  // that this thread is working for

  explicit Loop(int threads) : own_idle_(threads - 1), idle_(outer_ ? outer_->idle_ : own_idle_) {}

  bool is_outermost() const { return !outer_; }
  bool is_cancelled() const { return cancelled_ || (outer_ && outer_->is_cancelled()); }

  bool take_thread() {
    int idle = idle_;
    while (idle > 0 && !idle_.compare_exchange_weak(idle, idle - 1)) continue;
    return idle > 0;
  }
  void return_thread() { ++idle_; }

  // The first exception cancels the loop, and is kept for its caller.
  template <class Step>
  void run(const Step& step) {
    Loop* const before = std::exchange(current, this);
    try {
      step();
    } catch (...) {
      if (!cancelled_.exchange(true)) failure_ = std::current_exception();
    }
    current = before;
  }
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  Loop* const outer_ = current;
  std::atomic<int> own_idle_, &idle_;
  std::atomic<bool> cancelled_{false};
  std::exception_ptr failure_;
};

double machine_bytes() {
  double bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGE_SIZE));
  // A container's limit under cgroups v2 and v1. Without one, they hold "max" and a huge number.
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

template <class Result>
Result on_huge_pages(Index rows, Index columns) {
  Result matrix(rows, columns);
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t page = 2 << 20;
  const auto start = (std::uintptr_t(matrix.data()) + page - 1) / page * page;
  const auto end = std::uintptr_t(matrix.data() + matrix.size());
  if (end > start + page) madvise(reinterpret_cast<void*>(start), end - start, MADV_HUGEPAGE);
#endif
  return matrix;
}

}  // namespace

Runtime::Runtime(int threads, double memory_bytes, double seconds, std::function<void()> poll,
                 std::function<void(double)> progress)
    : threads_(std::max(threads, 1)),
      memory_bytes_(memory_bytes),
      seconds_(seconds),
      poll_(std::move(poll)),
      progress_(std::move(progress)) {}

const Runtime& Runtime::serial() {
  thread_local const Runtime runtime(1, HUGE_VAL, HUGE_VAL, [] {}, nullptr);
  return runtime;
}

void Runtime::check() const {
  if (Loop::current && Loop::current->is_cancelled()) throw Cancelled();
  if (seconds_ < HUGE_VAL && std::chrono::duration<double>(Clock::now() - built_).count() > seconds_)
    throw OutOfTime();
  if (std::this_thread::get_id() != owner_ || Clock::now() - last_poll_ < kPollInterval) return;
  poll_();
  last_poll_ = Clock::now();
}

void Runtime::report(double residual) const {
  check();
  if (progress_ && std::this_thread::get_id() == owner_) progress_(residual);
}

void Runtime::parallel_for(Index tasks, const std::function<void(Index)>& body) const {
  std::atomic<Index> next{0};
  const auto work = [&] {
    for (Index task = next++; task < tasks; task = next++) {
      check();
      body(task);
    }
  };
  const Index most_helpers = std::min<Index>(threads_, tasks) - 1;
  if (most_helpers < 1) return work();

  Loop loop(threads_);
  const auto help = [&] {
    loop.run(work);
    loop.return_thread();
  };
  std::vector<std::future<void>> helpers;
  loop.run([&] {
    while (Index(helpers.size()) < most_helpers && loop.take_thread()) {
      helpers.push_back(std::async(std::launch::async, help));
    }
    work();
    if (loop.is_outermost()) loop.return_thread();  // an inner loop's caller goes on, and needs its own
    for (auto& helper : helpers) {
      while (helper.wait_for(kPollInterval) != std::future_status::ready) check();
    }
  });
  helpers.clear();  // joins
  loop.rethrow();
}

void Runtime::parallel_ranges(Index total, Index piece, const std::function<void(Index, Index)>& body) const {
  parallel_for(ceil_div(total, piece),
               [&](Index task) { body(task * piece, std::min(piece, total - task * piece)); });
}

void Runtime::take_turns(Index jobs, Index steps, const std::function<void(Index, Index)>& body) const {
  std::queue<std::pair<Index, Index>> waiting;
  for (Index job = 0; job < jobs && steps > 0; ++job) waiting.emplace(job, 0);
  std::mutex mutex;
  parallel_for(jobs, [&](Index) {
    std::unique_lock lock(mutex);
    while (!waiting.empty()) {
      const auto [job, step] = waiting.front();
      waiting.pop();
      lock.unlock();
      check();
      body(job, step);
      lock.lock();
      if (step + 1 < steps) waiting.emplace(job, step + 1);
    }
  });
}

void require_memory(double bytes, const std::string& what, const std::string& remedy) {
  static const double available = machine_bytes();
  if (bytes <= 0.8 * available) return;
  char sizes[128];
  std::snprintf(sizes, sizeof sizes, " would need %.1f GB of memory, and this machine has %.1f GB. ",
                bytes / 1e9, available / 1e9);
  throw std::invalid_argument(what + sizes + remedy);
}

Matrix large_matrix(Index rows, Index columns) { return on_huge_pages<Matrix>(rows, columns); }
SingleMatrix large_single_matrix(Index rows, Index columns) {
  return on_huge_pages<SingleMatrix>(rows, columns);
}

}  // namespace rockelm
