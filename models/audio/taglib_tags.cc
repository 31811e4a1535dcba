#include "models/audio/taglib_tags.h"

#include <taglib/apefile.h>
#include <taglib/apetag.h>
#include <taglib/asffile.h>
#include <taglib/fileref.h>
#include <taglib/flacfile.h>
#include <taglib/id3v1tag.h>
#include <taglib/id3v2tag.h>
#include <taglib/mp4file.h>
#include <taglib/mpcfile.h>
#include <taglib/mpegfile.h>
#include <taglib/tpropertymap.h>
#include <taglib/trueaudiofile.h>
#include <taglib/wavfile.h>
#include <taglib/wavpackfile.h>
#include <taglib/xiphcomment.h>
#include <unistd.h>

#include "common/text.h"

namespace akin {
namespace {

// TagLib 1 and 2 name these types differently.
using Offset = decltype(std::declval<TagLib::IOStream>().tell());
#if TAGLIB_MAJOR_VERSION < 2
using Place = size_t;
#else
using Place = Offset;
#endif

// TagLib's own stream makes system calls that a decoder is denied.
class DescriptorStream final : public TagLib::IOStream {
 public:
  DescriptorStream(int fd, std::string name, const IsCancelled& is_cancelled)
      : fd_(fd),
        size_(lseek(fd, 0, SEEK_END)),
        name_(std::move(name)),
        is_cancelled_(is_cancelled) {}

  TagLib::ByteVector readBlock(size_t length) override {
    const auto left = static_cast<size_t>(std::clamp<Offset>(size_ - position_, 0, kMaxBlockBytes));
    TagLib::ByteVector block(is_cancelled_() ? 0 : std::min(length, left), 0);
    block.resize(std::max<ssize_t>(pread(fd_, block.data(), block.size(), position_), 0));
    position_ += block.size();
    return block;
  }
  void seek(Offset offset, Position from) override {
    const Offset base = from == Beginning ? 0 : from == Current ? position_ : size_;
    if (offset >= -base) position_ = base + std::min(offset, size_ - base);
  }
  Offset tell() const override { return position_; }
  Offset length() override { return size_; }
  TagLib::FileName name() const override { return name_.c_str(); }
  bool isOpen() const override { return true; }

  bool readOnly() const override { return true; }
  void writeBlock(const TagLib::ByteVector& /*data*/) override {}
  void insert(const TagLib::ByteVector& /*data*/, Place /*start*/, size_t /*replace*/) override {}
  void removeBlock(Place /*start*/, size_t /*length*/) override {}
  void truncate(Offset /*length*/) override {}

 private:
  // The most that an ID3v2 tag can hold.
  static constexpr Offset kMaxBlockBytes = 256 << 20;

  const int fd_;
  const Offset size_;
  const std::string name_;
  const IsCancelled& is_cancelled_;
  Offset position_ = 0;
};

// TagLib would drop a whole RIFF INFO value for one byte that is not UTF-8.
class InfoText final : public TagLib::RIFF::Info::StringHandler {
 public:
  TagLib::String parse(const TagLib::ByteVector& data) const override {
    const absl::string_view padded(data.data(), data.size());
    return {ToValidUtf8(padded.substr(0, padded.find('\0'))), TagLib::String::UTF8};
  }
};

std::vector<std::string> TextsOf(const TagLib::StringList& values) {
  std::vector<std::string> texts;
  for (const TagLib::String& value : values) texts.push_back(value.to8Bit(true));
  return texts;
}

// In TagLib 1 `properties` is not virtual, so the exact type matters.
template <typename Holder>
void AddProperties(const Holder* holder, FileTags& tags) {
  if (holder == nullptr) return;
  for (const auto& [key, values] : holder->properties())
    tags.Add(key.to8Bit(true), TextsOf(values));
}

template <typename File>
void AddEachKind(TagLib::File& any, FileTags& tags) {
  auto* file = dynamic_cast<File*>(&any);
  if (file == nullptr) return;
  if constexpr (requires { file->xiphComment(); }) AddProperties(file->xiphComment(), tags);
  if constexpr (requires { file->ID3v2Tag(); }) AddProperties(file->ID3v2Tag(), tags);
  if constexpr (requires { file->APETag(); }) AddProperties(file->APETag(), tags);
  if constexpr (requires { file->InfoTag(); }) AddProperties(file->InfoTag(), tags);
  if constexpr (requires { file->ID3v1Tag(); }) AddProperties(file->ID3v1Tag(), tags);
}

// Those that TagLib has no key for.
void AddOtherItems(TagLib::File& any, FileTags& tags) {
  if (const auto* mp4 = dynamic_cast<TagLib::MP4::Tag*>(any.tag())) {
    const TagLib::String free_form = "----:com.apple.iTunes:";
    for (const auto& [name, item] : mp4->itemMap()) {
      if (name.startsWith(free_form))
        tags.Add(name.substr(free_form.size()).to8Bit(true), TextsOf(item.toStringList()));
    }
  } else if (auto* asf = dynamic_cast<TagLib::ASF::Tag*>(any.tag())) {
    for (const auto& [name, attributes] : asf->attributeListMap()) {
      TagLib::StringList values;
      for (const TagLib::ASF::Attribute& attribute : attributes)
        values.append(attribute.toString());
      tags.Add(name.to8Bit(true), TextsOf(values));
    }
  } else if (const auto* wav = dynamic_cast<TagLib::RIFF::WAV::File*>(&any)) {
    tags.Add("TRACK", TextsOf(wav->InfoTag()->fieldText("ITRK")));
  }
}

}  // namespace

FileTags ReadWithTagLib(int fd, const std::string& extension, const IsCancelled& is_cancelled) {
  static const InfoText kInfoText;
  [[maybe_unused]] static const bool is_set =
      (TagLib::RIFF::Info::Tag::setStringHandler(&kInfoText), true);
  DescriptorStream stream(fd, "audio." + extension, is_cancelled);
  const TagLib::FileRef reference(&stream, /*readAudioProperties=*/false);
  FileTags tags;
  if (reference.isNull()) return tags;
  TagLib::File& file = *reference.file();
  for (const auto add : {AddEachKind<TagLib::MPEG::File>, AddEachKind<TagLib::FLAC::File>,
                         AddEachKind<TagLib::RIFF::WAV::File>, AddEachKind<TagLib::APE::File>,
                         AddEachKind<TagLib::WavPack::File>, AddEachKind<TagLib::MPC::File>,
                         AddEachKind<TagLib::TrueAudio::File>}) {
    add(file, tags);
  }
  AddProperties(&file, tags);
  AddOtherItems(file, tags);
  return tags;
}

}  // namespace akin
