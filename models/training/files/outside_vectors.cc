#include "models/training/files/outside_vectors.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "common/file_table.h"
#include "models/training/files/npy.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<double> SecondsIn(const FileRow& row, const std::string& column, double if_empty) {
  const std::string& cell = row.cells.at(column);
  if (cell.empty()) return if_empty;
  double seconds = 0;
  // Spreadsheets in much of the world write a decimal comma.
  if (absl::SimpleAtod(absl::StrReplaceAll(cell, {{",", "."}}), &seconds) && seconds >= 0) {
    return seconds;
  }
  return InvalidArgument(column, " is not a number of seconds: ", cell);
}

absl::Status AddRows(const fs::path& array, const Matrix& vectors, OutsideVectors& files) {
  const fs::path table = fs::path(array).replace_extension(".rows.csv");
  size_t count = 0;
  const auto add = [&](const FileRow& row) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const double start, SecondsIn(row, "start_seconds", 0));
    AKIN_ASSIGN_OR_RETURN(const double end, SecondsIn(row, "end_seconds", INFINITY));
    if (end <= start) return InvalidArgument("the stretch does not end after its start");
    if (count++ < vectors.rows()) {
      TimedVectors& file = files[row.path];
      file.stretches.push_back({start, end});
      file.vectors.AppendRow(vectors.row(count - 1));
    }
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(ReadFileTable(table, {{"start_seconds", "end_seconds"}}, add));
  if (count == vectors.rows()) return absl::OkStatus();
  return InvalidArgument(table.string(), " has ", count, " rows, but ", array.string(), " has ",
                         vectors.rows());
}

}  // namespace

absl::StatusOr<OutsideVectors> ReadOutsideVectors(const std::vector<fs::path>& arrays) {
  OutsideVectors files;
  for (const fs::path& array : arrays) {
    AKIN_ASSIGN_OR_RETURN(const Matrix vectors, ReadNpy(array));
    if (!files.empty() && vectors.cols() != files.begin()->second.vectors.cols()) {
      return InvalidArgument("the vectors of ", array.string(), " and ", arrays.front().string(),
                             " differ in size");
    }
    AKIN_RETURN_IF_ERROR(AddRows(array, vectors, files));
  }
  return files;
}

}  // namespace akin
