// A library's header, which also serves the host: it prints and throws in functions of its own.
#pragma once
#include <iostream>
#include <stdexcept>

struct Pair {
  int items[2];
  int& operator[](int i) { return items[i]; }
  int& at(int i) {
    if (i > 1) throw std::out_of_range("no such item");
    return items[i];
  }
  friend std::istream& operator>>(std::istream& in, Pair& pair) { return in >> pair[0] >> pair[1]; }
};

inline std::ostream& operator<<(std::ostream& out, Pair pair) { return out << pair[0] << pair[1]; }
