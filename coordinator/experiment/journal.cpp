#include "coordinator/experiment/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <filesystem>

#include "coordinator/experiment/digest.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::string_view first_line = "aggsim saved runs, format 1\n";

// A record is these four numbers, of eight bytes each, and then its own bytes.
enum Field { checksum, scenario, replication, size };
constexpr std::size_t field_bytes = 8;
constexpr std::size_t head_bytes = 4 * field_bytes;

std::uint64_t get(Field field, const std::string& head) {
  return boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(&head[field * field_bytes]));
}

void put(Field field, std::uint64_t number, std::string& head) {
  boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(&head[field * field_bytes]), number);
}

std::uint64_t checksum_of(std::string_view head, std::string_view bytes) {
  return Digest().add_bytes(head.substr(field_bytes)).add_bytes(bytes).value();
}

}  // namespace

Journal::Journal(std::string file_path)
    : path(std::move(file_path)), file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (!file) system_failure("cannot write " + quote(path), errno);
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) system_failure("cannot lock " + quote(path), errno);
  throw FolderRefused("is in use by another run; wait for it to end, or name another folder");
}

std::string Journal::read_bytes(Offset offset, std::size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t got = pread(file.get(), bytes.data(), count, static_cast<off_t>(offset));
  if (got != std::ssize(bytes)) system_failure("cannot read " + quote(path), got < 0 ? errno : EIO);
  return bytes;
}

bool Journal::scan(const std::function<void(Key, Offset)>& visit) {
  const std::uint64_t length = std::filesystem::file_size(path);
  if (!first_line.starts_with(read_bytes(0, std::min(length, first_line.size())))) {
    throw FolderRefused(
        "holds saved runs that this version of aggsim cannot read; name another folder, or add --overwrite "
        "to discard them");
  }
  if (length < first_line.size()) return true;
  for (end = first_line.size(); length - end >= head_bytes;) {
    const std::string head = read_bytes(end, head_bytes);
    if (get(size, head) > length - end - head_bytes) break;
    if (get(checksum, head) != checksum_of(head, read_bytes(end + head_bytes, get(size, head)))) return false;
    visit({get(scenario, head), get(replication, head)}, end);
    end += head_bytes + get(size, head);
  }
  return true;
}

std::string Journal::read(Offset offset) const {
  return read_bytes(offset + head_bytes, get(size, read_bytes(offset, head_bytes)));
}

Journal::Offset Journal::append(Key key, std::string_view bytes) {
  std::string record(head_bytes, '\0');
  put(scenario, key.scenario, record);
  put(replication, key.replication, record);
  put(size, bytes.size(), record);
  put(checksum, checksum_of(record, bytes), record);
  if (end == 0) record.insert(0, first_line);
  record += bytes;
  if (has_tail && ftruncate(file.get(), static_cast<off_t>(end)) != 0)
    system_failure("cannot write " + quote(path), errno);
  has_tail = true;
  for (std::size_t done = 0; done < record.size();) {
    const ssize_t written =
        pwrite(file.get(), record.data() + done, record.size() - done, static_cast<off_t>(end + done));
    if (written < 0) system_failure("cannot save a run in " + quote(path), errno);
    done += written;
  }
  has_tail = false;
  end += record.size();
  return end - bytes.size() - head_bytes;
}

void Journal::clear() {
  if (ftruncate(file.get(), 0) != 0) system_failure("cannot write " + quote(path), errno);
  end = 0;
}

// A failure here loses nothing that the checksums would not find.
void Journal::flush() const { fdatasync(file.get()); }

}  // namespace aggsim::coordinator
