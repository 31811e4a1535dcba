#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/client.h"

// The CLI's commands. Answers go to standard output and all else to standard error. One that has
// named its failures already returns a status with an empty message.

namespace akin {

struct AddOptions {
  std::vector<std::filesystem::path> paths;
  std::filesystem::path labels;
  // 0 keeps every analysis slot of the server busy.
  int jobs = 0;
};
absl::Status RunAdd(const Client& client, const AddOptions& options);

absl::Status RunList(const Client& client);
absl::Status RunRemove(const Client& client, const std::vector<std::string>& tracks);
// Of the server when `tracks` is empty.
absl::Status RunInfo(const Client& client, const std::vector<std::string>& tracks);

// The part of a question that all searching commands share.
struct SearchOptions {
  std::vector<std::string> seeds;
  int k = 10;
  v1::DescriptorKind kind = v1::DESCRIPTOR_DEFAULT;
  v1::Filter filter;
};
absl::Status RunSimilar(const Client& client, const SearchOptions& options);
absl::Status RunDescribe(const Client& client, const SearchOptions& options);

struct ClassifyOptions {
  SearchOptions search;
  v1::ClassifyOptions::Method method = v1::ClassifyOptions::MODEL;
  bool timeline = false;
};
absl::Status RunClassify(const Client& client, const ClassifyOptions& options);

}  // namespace akin
