// Exact top-k from half-precision scores. One block of threads serves one query.
//
// Each approximate score is within `error` of the true one. So every key of the true top k scores at least
// (the k-th best approximate score) - 2 * error, and only those keys are multiplied again in float32.
#include <cuda_fp16.h>

#define MOST_THREADS 1024
#define MOST_CANDIDATES 4096
#define CHUNK 8  // halves in one 16-byte load
#define LOWEST __int_as_float(0xff800000)

// The approximate scores of keys [CHUNK * chunk, CHUNK * chunk + CHUNK), in the units of the true ones.
__device__ __forceinline__ void load_chunk(
    const uint4* row, const float* bias, int chunk, int key_count, float scale, float (&scores)[CHUNK]) {
  const uint4 packed = row[chunk];
  const __half* halves = reinterpret_cast<const __half*>(&packed);
  __align__(16) float biases[CHUNK] = {};
  if (bias) {
    reinterpret_cast<float4*>(biases)[0] = reinterpret_cast<const float4*>(bias)[2 * chunk];
    reinterpret_cast<float4*>(biases)[1] = reinterpret_cast<const float4*>(bias)[2 * chunk + 1];
  }
#pragma unroll
  for (int i = 0; i < CHUNK; ++i) {
    scores[i] = CHUNK * chunk + i < key_count ? __half2float(halves[i]) * scale + biases[i] : LOWEST;
  }
}

extern "C" __global__ __launch_bounds__(MOST_THREADS) void select_top_k(
    const __half* approximate,  // (queries, CHUNK * chunks), of rows scaled to length 1 at most
    const float* scales,        // (queries): what undoes that scaling
    const float* queries,       // (queries, width)
    const float* keys,          // (key_count, width)
    const float* bias,          // (CHUNK * chunks), or null
    int key_count, int chunks, int width, int k, float relative_error,
    float* best_scores,         // (queries, k)
    int* best_rows) {           // (queries, k); the first is -1 where too many keys were close to tell
  __shared__ float maxima[MOST_THREADS], candidate_scores[MOST_CANDIDATES], threshold;
  __shared__ int hot_threads[MOST_THREADS], candidates[MOST_CANDIDATES], hot_count, candidate_count;
  const long long query = blockIdx.x;
  const int thread = threadIdx.x, threads = blockDim.x;
  const uint4* row = reinterpret_cast<const uint4*>(approximate) + query * chunks;
  const float scale = scales[query];
  float scores[CHUNK];

  // The k-th highest of the threads' maxima is at most the k-th best score, and close to it.
  float own = LOWEST;
#pragma unroll 4
  for (int chunk = thread; chunk < chunks; chunk += threads) {
    load_chunk(row, bias, chunk, key_count, scale, scores);
#pragma unroll
    for (int i = 0; i < CHUNK; ++i) own = fmaxf(own, scores[i]);
  }
  maxima[thread] = own;
  if (thread == 0) hot_count = candidate_count = 0;
  __syncthreads();
  int above = 0;
  for (int other = 0; other < threads; ++other) {
    above += maxima[other] > own || (maxima[other] == own && other < thread);
  }
  if (above == k - 1) threshold = own - 2 * relative_error * scale - 1e-6f * fabsf(own);
  __syncthreads();

  // All threads read again the chunks of the few whose maximum reaches the threshold.
  if (own >= threshold) hot_threads[atomicAdd(&hot_count, 1)] = thread;
  __syncthreads();
  const int rounds = (chunks + threads - 1) / threads;
  for (int job = thread; job < hot_count * rounds; job += threads) {
    const int chunk = hot_threads[job % hot_count] + job / hot_count * threads;
    if (chunk >= chunks) continue;
    load_chunk(row, bias, chunk, key_count, scale, scores);
#pragma unroll
    for (int i = 0; i < CHUNK; ++i) {
      if (scores[i] >= threshold && CHUNK * chunk + i < key_count) {
        const int place = atomicAdd(&candidate_count, 1);
        if (place < MOST_CANDIDATES) candidates[place] = CHUNK * chunk + i;
      }
    }
  }
  __syncthreads();
  if (candidate_count > MOST_CANDIDATES || candidate_count < k) {
    if (thread == 0) best_rows[query * k] = -1;
    return;
  }

  // A warp rescores each candidate.
  for (int place = thread / 32; place < candidate_count; place += threads / 32) {
    const float* key = keys + (long long)candidates[place] * width;
    float sum = 0;
    for (int i = thread % 32; i < width; i += 32) sum += queries[query * width + i] * key[i];
    for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (thread % 32 == 0) candidate_scores[place] = sum + (bias ? bias[candidates[place]] : 0);
  }
  __syncthreads();

  // A candidate's rank is the number of those that beat it; of equal scores, the lower row wins.
  for (int place = thread; place < candidate_count; place += threads) {
    const float score = candidate_scores[place];
    const int key = candidates[place];
    int rank = 0;
    for (int other = 0; other < candidate_count; ++other) {
      rank += candidate_scores[other] > score || (candidate_scores[other] == score && candidates[other] < key);
    }
    if (rank < k) {
      best_scores[query * k + rank] = score;
      best_rows[query * k + rank] = key;
    }
  }
}
