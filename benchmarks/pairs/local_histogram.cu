// A weighted histogram that each work-group first gathers in local memory.
kernel void local_histogram(global const int* places, global const float* weights,
                            global float* bins) {
  local float mine[256];
  const uint me = get_local_id(0), first = get_group_id(0) * 64 * 256 + me;
  mine[me] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = first; i < first + 64 * 256; i += 256)
    atomicAdd(&mine[places[i]], weights[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomicAdd(&bins[me], mine[me]);
}
