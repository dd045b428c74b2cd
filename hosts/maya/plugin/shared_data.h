// Carries a value of ours through one of Maya's plugs. The value never changes, so copies share it, and it is
// never saved.
#pragma once

#include <maya/MObject.h>
#include <maya/MPxData.h>
#include <maya/MString.h>
#include <maya/MTypeId.h>

#include <any>
#include <memory>

namespace jostle::maya {

class SharedData : public MPxData {
 public:
  static constexpr const char* kName = "jostleData";
  static void* create() { return new SharedData; }

  /// Returns new data that holds the value.
  template <class Value>
  static MObject holding(Value value) {
    return wrap(std::make_shared<const Value>(std::move(value)));
  }

  /// Returns null if there is no data, or if it holds something else.
  template <class Value>
  static std::shared_ptr<const Value> find(const MObject& data) {
    const std::any content = unwrap(data);
    const auto* found = std::any_cast<std::shared_ptr<const Value>>(&content);
    return found != nullptr ? *found : nullptr;
  }

  /// Returns a copy of what the data holds, or else a new value.
  template <class Value>
  static Value valueIn(const MObject& data) {
    const std::shared_ptr<const Value> found = find<Value>(data);
    return found ? *found : Value();
  }

  void copy(const MPxData& other) override;
  [[nodiscard]] MTypeId typeId() const override;
  [[nodiscard]] MString name() const override { return kName; }

 private:
  static MObject wrap(std::any content);
  static std::any unwrap(const MObject& data);

  std::any content_;
};

}  // namespace jostle::maya
