#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/attributes.h"

namespace akin {

// What the tags of a file say, whatever their kinds.
class FileTags {
 public:
  // Of two for one key, the first stays. Case, spaces and underscores in a key do not matter.
  void Add(const std::string& key, std::vector<std::string> values);

  bool empty() const { return values_.empty(); }
  // Of the first of some keys, in capitals and with spaces between, that has any.
  std::vector<std::string> Find(absl::string_view keys) const;
  Attributes ToAttributes() const;

 private:
  Value ValueOf(const Attribute& attribute) const;

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

}  // namespace akin
