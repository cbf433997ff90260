// The gradient of minus the mean cosine with respect to both sides' mapped rows, written over those rows.
// One warp serves one pair.

__device__ __forceinline__ float warp_sum(float value) {
  for (int offset = 16; offset; offset /= 2) value += __shfl_xor_sync(0xffffffff, value, offset);
  return value;
}

extern "C" __global__ void cosine_gradient(float* first, float* second, float* losses, int width) {
  float* u = first + (long long)blockIdx.x * width;
  float* v = second + (long long)blockIdx.x * width;
  float uu = 0, vv = 0, uv = 0;
  for (int i = threadIdx.x; i < width; i += 32) {
    uu += u[i] * u[i];
    vv += v[i] * v[i];
    uv += u[i] * v[i];
  }
  const float u_scale = 1 / sqrtf(warp_sum(uu) + 1e-24f), v_scale = 1 / sqrtf(warp_sum(vv) + 1e-24f);
  const float cosine = warp_sum(uv) * u_scale * v_scale, share = 1.0f / gridDim.x;
  for (int i = threadIdx.x; i < width; i += 32) {
    const float a = u[i] * u_scale, b = v[i] * v_scale;
    u[i] = (cosine * a - b) * u_scale * share;
    v[i] = (cosine * b - a) * v_scale * share;
  }
  if (threadIdx.x == 0) losses[blockIdx.x] = -cosine * share;
}
