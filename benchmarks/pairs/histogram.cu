// A weighted histogram in global memory.
kernel void histogram(global const int* places, global const float* weights, global float* bins) {
  const size_t id = get_global_id(0);
  atomicAdd(&bins[places[id]], weights[id]);
}
