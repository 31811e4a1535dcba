#pragma once

#include "absl/container/flat_hash_map.h"
#include "storage/search/index_file.h"
#include "storage/search/row_mask.h"

namespace akin {

// The search texts of many tracks in an IndexFile, with the rows that hold each distinct word.
// Those words are so few that looking through them all finds any part of one, however short.
class WordTable {
 public:
  class Builder {
   public:
    void Add(absl::string_view search_text);
    void Write(IndexFileWriter& file) const;

   private:
    std::string texts_;
    std::vector<uint64_t> text_starts_ = {0};
    absl::flat_hash_map<std::string, uint32_t> numbers_;
    std::string words_;
    std::vector<uint64_t> word_starts_ = {0};
    // A word's number, and a row.
    std::vector<std::pair<uint32_t, uint32_t>> uses_;
  };

  WordTable() = default;
  // The file must outlive it.
  explicit WordTable(IndexFile& file);

  absl::string_view TextAt(size_t row) const {
    return {&texts_[text_starts_[row]], text_starts_[row + 1] - text_starts_[row]};
  }
  // Adds those with a word of which this is a part.
  void AddRowsWith(const std::string& part, RowMask& rows) const;

 private:
  std::span<const char> texts_;
  std::span<const uint64_t> text_starts_;
  // With a space after each.
  std::span<const char> words_;
  std::span<const uint64_t> word_starts_;
  // Word by word.
  std::span<const uint32_t> rows_;
  std::span<const uint64_t> row_starts_;
};

}  // namespace akin
