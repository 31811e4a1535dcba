#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "absl/strings/string_view.h"

namespace akin {

// Marks bytes to be bound as a BLOB rather than as TEXT.
struct Blob {
  absl::string_view bytes;
};

// A borrowed value for a parameter of a statement. The default, and an empty optional, is NULL.
struct SqlValue {
  SqlValue() = default;
  // NOLINTBEGIN(google-explicit-constructor): call sites list plain values.
  template <std::integral T>
  SqlValue(T number) : value(static_cast<int64_t>(number)) {}
  SqlValue(double number) : value(number) {}
  SqlValue(const char* text) : value(absl::string_view(text)) {}
  SqlValue(const std::string& text) : value(absl::string_view(text)) {}
  SqlValue(Blob blob) : value(blob) {}
  template <typename T>
  SqlValue(const std::optional<T>& maybe) {
    if (maybe) value = SqlValue(*maybe).value;
  }
  // NOLINTEND(google-explicit-constructor)

  std::variant<std::monostate, int64_t, double, absl::string_view, Blob> value;
};

// The current row of a query, whose columns are taken from left to right.
class SqlRow {
 public:
  virtual ~SqlRow() = default;

  // Takes the next column only if it is NULL.
  virtual bool SkipNull() = 0;
  virtual int64_t Int() = 0;
  virtual double Real() = 0;
  // Of a text or a blob; empty for NULL. Valid while the row is.
  virtual absl::string_view Bytes() = 0;
  std::string Text() { return std::string(Bytes()); }
};

}  // namespace akin
