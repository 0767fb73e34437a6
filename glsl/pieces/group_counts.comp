// Writes the indirect command that covers the live part of a piece.
//
// The live part is no longer than the piece, which was cut to fit the device's limit on groups.
#pragma no_twin // one thread does it all
#pragma writes COMMAND
#pragma push element_items // items of work in an element
#pragma push spare_groups // beyond those that the items need
#pragma push layers // workgroups along y
#include "lib/piece.glsl"

void main() {
    Piece piece = this_piece();
    // An empty view still needs one workgroup, to write its count.
    uint groups = max(div_ceil(piece.len * pc.element_items, pc.group_items), uint(piece.last));
    WORD(COMMAND, 0u) = groups == 0u ? 0u : groups + pc.spare_groups;
    WORD(COMMAND, 1u) = pc.layers;
    WORD(COMMAND, 2u) = 1u;
}
