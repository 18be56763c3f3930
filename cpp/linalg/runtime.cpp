#include "linalg/runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <future>
#include <mutex>
#include <queue>

#include "linalg/singles.hpp"

namespace rockelm {
namespace {

constexpr std::chrono::milliseconds kPollInterval{100};  // a contended poll costs 5 ms

struct Cancelled {};

thread_local const Runtime* enclosing = nullptr;  // whose threaded loop this thread is working for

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
  if (enclosing && enclosing->cancelled_) throw Cancelled();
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
  const Index helpers = std::min<Index>(threads_, tasks) - 1;
  if (helpers < 1 || enclosing) return work();

  std::exception_ptr failure;
  const auto guarded = [&](const auto& step) {
    enclosing = this;
    try {
      step();
    } catch (...) {
      if (!cancelled_.exchange(true)) failure = std::current_exception();
    }
    enclosing = nullptr;
  };
  std::vector<std::future<void>> running;
  guarded([&] {
    for (Index i = 0; i < helpers; ++i) running.push_back(std::async(std::launch::async, guarded, work));
    work();
    for (auto& helper : running) {
      while (helper.wait_for(kPollInterval) != std::future_status::ready) check();
    }
  });
  running.clear();  // joins
  cancelled_ = false;
  if (failure) std::rethrow_exception(failure);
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
