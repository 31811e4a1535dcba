#include "storage/search/word_table.h"

#include <cstring>
#include <numeric>

#include "storage/search/text_query.h"

namespace akin {

void WordTable::Builder::Add(absl::string_view search_text) {
  for (const absl::string_view word : WordsOfSearchText(search_text)) {
    const auto [entry, is_new] = numbers_.try_emplace(word, numbers_.size());
    if (is_new) {
      absl::StrAppend(&words_, word, " ");
      word_starts_.push_back(words_.size());
    }
    uses_.emplace_back(entry->second, text_starts_.size() - 1);
  }
  absl::StrAppend(&texts_, search_text);
  text_starts_.push_back(texts_.size());
}

void WordTable::Builder::Write(IndexFileWriter& file) const {
  std::vector<uint64_t> row_starts(word_starts_.size());
  for (const auto& [word, row] : uses_) ++row_starts[word];
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  std::vector<uint32_t> rows(uses_.size());
  for (const auto& [word, row] : uses_) rows[--row_starts[word]] = row;
  file.Write(texts_);
  file.Write(text_starts_);
  file.Write(words_);
  file.Write(word_starts_);
  file.Write(rows);
  file.Write(row_starts);
}

WordTable::WordTable(IndexFile& file)
    : texts_(file.Next<char>()),
      text_starts_(file.Next<uint64_t>()),
      words_(file.Next<char>()),
      word_starts_(file.Next<uint64_t>()),
      rows_(file.Next<uint32_t>()),
      row_starts_(file.Next<uint64_t>()) {}

void WordTable::AddRowsWith(const std::string& part, RowMask& rows) const {
  for (size_t word = 0; word + 1 < word_starts_.size(); ++word) {
    const std::span<const char> rest = words_.subspan(word_starts_[word]);
    const auto* found =
        static_cast<const char*>(memmem(rest.data(), rest.size(), part.data(), part.size()));
    if (found == nullptr) return;
    const uint64_t offset = found - words_.data();
    word = std::ranges::upper_bound(word_starts_, offset) - word_starts_.begin() - 1;
    for (size_t use = row_starts_[word]; use < row_starts_[word + 1]; ++use) rows.Add(rows_[use]);
  }
}

}  // namespace akin
