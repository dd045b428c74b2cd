// Gives a variable a value for the length of a scope.
#pragma once

#include <utility>

namespace jostle {

/// Sets a variable, and puts its old value back when it is destroyed.
template <class Value>
class ScopedValue {
 public:
  ScopedValue(Value& variable, Value value)
      : variable_(variable), previous_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ScopedValue(ScopedValue&&) = delete;
  ScopedValue& operator=(ScopedValue&&) = delete;
  ~ScopedValue() { variable_ = previous_; }

 private:
  Value& variable_;
  Value previous_;
};

}  // namespace jostle
