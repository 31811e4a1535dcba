#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/rpc/client.h"
#include "common/cause.h"
#include "common/json.h"
#include "common/status.h"
#include "common/text.h"

namespace akin {

// As a user reads it; empty when unknown.
std::string ShownValue(const v1::Track& track, const Attribute& attribute);

// A track in a table, after some leading columns and before the client's. The file's name stands in
// for a missing title, and the predicted genre, in brackets, for a missing genre.
std::vector<std::string> TrackHeadings(const Client& client, std::vector<std::string> leading = {});
std::vector<std::string> TrackCells(const Client& client, const v1::Track& track,
                                    std::vector<std::string> leading = {});

std::string TrackTable(const Client& client,
                       const google::protobuf::RepeatedPtrField<v1::Track>& tracks);

// What a command returns when it has named its failures already.
inline absl::Status ReportedFailure() {
  return WithCause(absl::UnknownError("something failed"), Cause::kReported);
}

// Runs `work` on every argument, naming each failure, and stops only if the server is gone.
absl::Status ForEachArgument(const std::vector<std::string>& arguments,
                             const std::function<absl::Status(const std::string&)>& work);

}  // namespace akin
