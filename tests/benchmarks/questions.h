#pragma once

#include <google/protobuf/text_format.h>

#include "storage/facets.h"
#include "tests/support/programs.h"

namespace akin {

template <typename Message>
Message Parsed(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message))
    throw std::invalid_argument(text);
  return message;
}

// One thing that users do, by either way where it has both.
struct Question {
  std::string name;
  Arguments command;
  std::function<void(const Connection&)> call;
  // At a million tracks.
  std::string target = {};
};

// About one track of a large library, and a file of music. None of them changes what the others
// give.
std::vector<Question> QuestionsAbout(TrackId id, const std::string& folder,
                                     const std::string& song);

}  // namespace akin
