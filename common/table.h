#pragma once

#include <string>
#include <vector>

namespace akin {

// Text in aligned columns for a terminal. Cells may hold any bytes: they are made printable.
class Table {
 public:
  // A heading that starts with '>' is shown without it, over a right-aligned column.
  explicit Table(std::vector<std::string> headings);

  // One cell a heading.
  void AddRow(std::vector<std::string> cells);

  std::string ToString() const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

// Any bytes as a quoted cell of a CSV file. A spreadsheet would run one that starts like a formula,
// so that gets an apostrophe.
std::string CsvCell(const std::string& bytes);

}  // namespace akin
