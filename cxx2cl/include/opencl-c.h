// What this declares for Clang is built in.
