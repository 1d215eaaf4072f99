#include "mesh/inp/outline.h"

#include <fmt/format.h>

#include <set>

#include "mesh/inp/element_kind.h"
#include "mesh/reader/text.h"

namespace sumac::detail::reader::inp {

namespace {

using Keywords = std::set<std::string_view>;

const Keywords mesh_keywords = {"NODE", "ELEMENT", "SYSTEM", "NSET", "ELSET", "SURFACE"};

/// These keywords make or move nodes and elements.
const Keywords refused_keywords = {"NGEN",
                                   "NFILL",
                                   "NCOPY",
                                   "NMAP",
                                   "ELGEN",
                                   "ELCOPY",
                                   "IMPORT",
                                   "IMPERFECTION",
                                   "SYMMETRICMODELGENERATION",
                                   "ADJUST",
                                   "PARAMETERSHAPEVARIATION"};

/// Whether a block glues surfaces together. The sides of a cyclic sector are periodic instead.
bool is_tie(const Block& block) {
  if (block.keyword == "TIE") return !block.find("CYCLICSYMMETRY");
  return block.keyword == "CONTACTPAIR" && block.find("TIED");
}

class Outliner {
 public:
  Outliner(Deck& deck, Outline& outline) : deck_(deck), outline_(outline) {}

  void run() {
    for (const Block& block : deck_.blocks()) sort(block);
    if (!open_.empty()) fail_as_unclosed();
    // Some programs write parts and no assembly.
    if (instances_.empty())
      for (const Section& part : parts_) instances_.push_back({part.header, {}});

    std::set<std::string> names, placed_parts;
    for (const Section& instance : instances_) {
      const Block& header = *instance.header;
      const Text name = deck_.require(header, "NAME");
      if (!names.insert(canonical(name)).second) fail_as_repeated(header);
      const bool is_part = header.keyword == "PART";
      const Text part = is_part ? name : deck_.require(header, "PART");
      placed_parts.insert(canonical(part));
      place(instance, part, is_part ? Motion{} : read_placement(deck_, header));
    }
    for (const Section& part : parts_)
      if (const Text name = deck_.require(*part.header, "NAME");
          placed_parts.count(canonical(name)) == 0)
        outline_.unplaced_parts.push_back(unquoted(name));
  }

 private:
  /// A part or an instance.
  struct Section {
    const Block* header;
    Blocks blocks;
  };

  void sort(const Block& block) {
    const std::string& keyword = block.keyword;
    if (keyword == "PART" || keyword == "ASSEMBLY" || keyword == "INSTANCE")
      open(block);
    else if (keyword == "ENDPART" || keyword == "ENDASSEMBLY" || keyword == "ENDINSTANCE")
      close(block);
    else if (mesh_keywords.count(keyword) > 0 || is_tie(block))
      current_blocks().push_back(&block);
    else
      skip(block);
  }

  Blocks& current_blocks() {
    if (open_.empty() || open_.back()->keyword == "ASSEMBLY") return outline_.assembly;
    return (open_.back()->keyword == "PART" ? parts_ : instances_).back().blocks;
  }

  void open(const Block& block) {
    if (!open_.empty() && (open_.back()->keyword != "ASSEMBLY" || block.keyword != "INSTANCE"))
      fail_as_unclosed();
    open_.push_back(&block);
    if (block.keyword == "INSTANCE") {
      deck_.allow(block, {"NAME", "PART"});
      instances_.push_back({&block, {}});
    } else if (block.keyword == "PART") {
      if (!part_numbers_.emplace(canonical(deck_.require(block, "NAME")), parts_.size()).second)
        fail_as_repeated(block);
      parts_.push_back({&block, {}});
    }
  }

  void close(const Block& block) {
    if (open_.empty())
      deck_.fail(block.title, fmt::format("{} ends nothing. Remove it, or add *{} above.",
                                          excerpt(block.title), block.keyword.substr(3)));
    if (block.keyword != "END" + open_.back()->keyword) fail_as_unclosed();
    open_.pop_back();
  }

  void skip(const Block& block) {
    if (refused_keywords.count(block.keyword) > 0)
      deck_.fail(block.title,
                 fmt::format("{} makes or moves nodes or elements, which is not supported. List "
                             "them all under *NODE and *ELEMENT, as Abaqus/CAE does when it "
                             "imports this file and writes it again.",
                             excerpt(block.title)));
    if (const auto type = block.find("TYPE"))
      if (const auto kind = find_element_kind(canonical(*type)); kind && kind->type->shape.dim > 1)
        deck_.fail(block.title, fmt::format("{} has the type of an element. Write *ELEMENT.",
                                            excerpt(block.title)));
    const bool says_nothing = block.keyword == "HEADING" || block.keyword.rfind("END", 0) == 0;
    if (!says_nothing && skipped_.insert(block.keyword).second)
      outline_.skipped_keywords.push_back(canonical(excerpt(block.title)));
  }

  void place(const Section& instance, Text part_name, const Motion& placement) {
    const auto part = part_numbers_.find(canonical(part_name));
    if (part == part_numbers_.end())
      deck_.fail(part_name, fmt::format("There is no part \"{}\". Correct the name, or add its "
                                        "*PART.",
                                        excerpt(part_name)));
    Blocks blocks = parts_[part->second].blocks;
    for (const Block* block : blocks) {
      deck_.count_bytes(sizeof(Block) * (1 + block->parameters.size()), instance.header->title);
      for (const auto& [name, value] : block->parameters)
        deck_.count_bytes(value.size(), instance.header->title);
      for (const Text line : block->lines)
        deck_.count_bytes(line.size() + sizeof(Text), instance.header->title);
    }
    blocks.insert(blocks.end(), instance.blocks.begin(), instance.blocks.end());
    outline_.instances.push_back(
        {unquoted(deck_.require(*instance.header, "NAME")), placement, std::move(blocks)});
  }

  [[noreturn]] void fail_as_unclosed() const {
    deck_.fail(open_.back()->title,
               fmt::format("This *{0} has no *END {0}. Add that, or copy the file again if it is "
                           "truncated.",
                           open_.back()->keyword));
  }

  [[noreturn]] void fail_as_repeated(const Block& header) const {
    deck_.fail(header.title,
               fmt::format("An earlier *{} has this name too. Rename one.", header.keyword));
  }

  Deck& deck_;
  Outline& outline_;
  Blocks open_;  ///< The headers that await their *END.
  std::vector<Section> parts_, instances_;
  std::map<std::string, std::size_t> part_numbers_;
  std::set<std::string> skipped_;
};

}  // namespace

Outline::Outline(Deck& deck) { Outliner(deck, *this).run(); }

}  // namespace sumac::detail::reader::inp
