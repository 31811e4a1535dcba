#pragma once

#include <functional>
#include <string>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "common/status.h"
#include "common/text.h"

namespace akin {

// Proto3 JSON on one line, default values included.
std::string ToJson(const google::protobuf::Message& message);
void Print(absl::string_view text);
inline void PrintJson(const google::protobuf::Message& message) { Print(ToJson(message) + "\n"); }

// The path of a local file, otherwise the URI.
std::string DisplayName(const std::string& uri);

// A track in a table, after some leading columns. The file's name stands in for a missing title,
// and the predicted genre, in brackets, for a missing genre.
std::vector<std::string> TrackHeadings(std::vector<std::string> leading = {});
std::vector<std::string> TrackCells(const v1::Track& track, std::vector<std::string> leading = {});

std::string TrackTable(const google::protobuf::RepeatedPtrField<v1::Track>& tracks);

// "1 track", "2 tracks".
std::string Counted(int64_t count, absl::string_view noun);

// What a command returns when it has named its failures already.
inline absl::Status ReportedFailure() { return absl::UnknownError(""); }

// Runs `work` on every argument, naming each failure, and stops only if the server is gone.
absl::Status ForEachArgument(const std::vector<std::string>& arguments,
                             const std::function<absl::Status(const std::string&)>& work);

}  // namespace akin
