// A library that never changes, so that the golden files show only what the simplifier does.
namespace tiny {

template <class T> const T& max(const T& a, const T& b) { return a < b ? b : a; }

template <class T> T exchange(T& place, T value) {
  T old = place;
  place = value;
  return old;
}

template <class T> struct span {
  T* data;
  int size;
  T& operator[](int i) const { return data[i]; }
  T* begin() const { return data; }
  T* end() const { return data + size; }
};

template <class T> struct state {
  T value_;
  bool engaged_;
};

template <class T> struct maybe : state<T> {
  maybe(T value, bool engaged) { this->value_ = value, this->engaged_ = engaged; }
};

template <class A, class B> struct pair {
  A first;
  B second;
  pair(A a, B b) : first(a), second(b) {}
};

template <class T> void copy(const T* first, const T* last, T* to) {
  for (; first != last; ++first, ++to) *to = *first;
}

}  // namespace tiny
