// As much of CUDA as udict's kernels use, for a C++ compiler. Each CUDA thread is a real thread, and blocks take turns.
#pragma once
#include <barrier>
#include <bit>
#include <cmath>
#include <deque>
#include <thread>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static
#define __align__(bytes) alignas(bytes)

using __half = _Float16;
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct alignas(16) float4 { float x, y, z, w; };
struct Index { unsigned x; };

struct Warp {
  std::barrier<> meeting{32};
  float values[32];
};

static thread_local Index threadIdx, blockIdx;
static Index blockDim, gridDim;
static std::barrier<>* block_meeting;
static std::deque<Warp> warps;

inline float __half2float(__half number) { return number; }
inline float __int_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline int atomicAdd(int* place, int amount) { return __atomic_fetch_add(place, amount, __ATOMIC_RELAXED); }
inline void __syncthreads() { block_meeting->arrive_and_wait(); }

// The value of another lane of the warp; the thread's own if there is no such lane.
inline float shuffle(float value, unsigned lane) {
  Warp& warp = warps[threadIdx.x / 32];
  warp.values[threadIdx.x % 32] = value;
  warp.meeting.arrive_and_wait();
  const float found = lane < 32 ? warp.values[lane] : value;
  warp.meeting.arrive_and_wait();
  return found;
}
inline float __shfl_down_sync(unsigned, float value, int offset) { return shuffle(value, threadIdx.x % 32 + offset); }
inline float __shfl_xor_sync(unsigned, float value, int mask) { return shuffle(value, threadIdx.x % 32 ^ mask); }

// As in CUDA's own launch, each of the `arguments` points at the bytes of one parameter.
template <typename... Parameters>
void launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, void** arguments) {
  gridDim.x = blocks;
  blockDim.x = threads;
  std::barrier<> meeting(threads);
  block_meeting = &meeting;
  warps = std::deque<Warp>((threads + 31) / 32);
  auto call = [&]<std::size_t... place>(std::index_sequence<place...>) {
    kernel(*static_cast<Parameters*>(arguments[place])...);
  };
  std::vector<std::jthread> running;
  for (unsigned thread = 0; thread < threads; ++thread) {
    running.emplace_back([&, thread] {
      threadIdx.x = thread;
      for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
        call(std::index_sequence_for<Parameters...>{});
        meeting.arrive_and_wait();
      }
    });
  }
}
