typedef struct {
    int gap, service;
} Customer;

__kernel void schedule(__global const Customer *restrict customers, int count, __global int *restrict out) {
    size_t me = get_global_id(0);
    int left_free = 0, right_free = 0, left_taken = 0, right_taken = 0;
    int slowest_gap = 0, slowest_service = 0, now = 0, waited = 0;
    for (int i = 0; i < count; i++) {
        int gap = customers[me + i].gap, service = customers[me + i].service;
        now += gap;
        bool right = right_free < left_free;
        int start = max(now, right ? right_free : left_free);
        waited += start - now;
        left_free = right ? left_free : start + service;
        right_free = right ? start + service : right_free;
        left_taken += right ? 0 : service;
        right_taken += right ? service : 0;
        if (slowest_service < service) {
            slowest_gap = gap;
            slowest_service = service;
        }
    }
    out[me] = waited + left_taken - right_taken + slowest_gap;
}
