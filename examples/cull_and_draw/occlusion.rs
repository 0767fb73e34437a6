//! Occlusion culling in two phases. The early one draws what was visible in the last frame. The late one builds a
//! pyramid from the depths of that, tests every rock against it, and draws those that have come into sight.

use ashsift::raw::{HostImage, Span};
use ashsift::{
    Flags, Gpu, Graph, ImageFormat, ImageImport, ImageInfo, Import, Job, Kernel, Operation, Parameter, Result, Use,
};

use crate::cull::Culler;

/// The farthest sample under a texel of the first level, which has fewer texels than the picture.
const FROM_DEPTH: &str = "
    uvec2 first = cell.xy * depth_size() / grid.xy, end = ((cell.xy + 1) * depth_size() + grid.xy - 1) / grid.xy;
    float farthest = 0.0;
    for (uint y = first.y; y < end.y; y++) {
        for (uint x = first.x; x < end.x; x++) {
            for (uint nth = 0; nth < 4; nth++) farthest = max(farthest, depth(uvec2(x, y), nth));
        }
    }
    level_set(cell, farthest);";

const HALVE: &str = "
    uvec2 at = 2 * cell.xy;
    coarse_set(cell, max(max(fine(at), fine(at + uvec2(1, 0))), max(fine(at + uvec2(0, 1)), fine(at + 1))));";

/// It takes the level on which the rock's box covers at most 2 x 2 texels.
const IS_HIDDEN: &str = "
    bool is_hidden() {
        vec3 low = vec3(1e9), high = vec3(-1e9);
        for (int i = 0; i < 8; i++) {
            vec3 corner = rock.center + (vec3(i & 1, i >> 1 & 1, i >> 2) * 2.02 - 1.01) * rock.radius;
            vec4 clip = camera * vec4(corner, 1.0);
            if (clip.z <= 0.0) return false;
            low = min(low, clip.xyz / clip.w);
            high = max(high, clip.xyz / clip.w);
        }
        vec4 box = clamp(vec4(low.xy, high.xy) * 0.5 + 0.5, 0.0, 0.99999);
        vec2 texels = (box.zw - box.xy) * pyramid_size();
        uint level = min(findMSB(uint(max(texels.x, texels.y))) + 1, pyramid_levels() - 1);
        uvec4 at = uvec4(box * pyramid_size(level).xyxy);
        return low.z > max(max(pyramid(at.xy, level), pyramid(at.zy, level)), max(pyramid(at.xw, level), pyramid(at.zw, level)));
    }";

const EARLY: &str = "keep = keep && was_visible;";

const LATE: &str = "
    is_visible = keep && !is_hidden();
    if (keep && !is_visible && !was_visible) removed_add(0, 1);
    keep = is_visible && !was_visible;";

struct Pyramid {
    depth: ImageImport,
    levels: ImageImport,
}

impl Operation for Pyramid {
    fn name(&self) -> &str {
        "pyramid"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let first = self.levels.level(0)?;
        graph.add(
            Kernel::new("first", first.size(), FROM_DEPTH)
                .sampled_image("depth", self.depth)
                .output_image("level", first),
        )?;
        (1..self.levels.info().levels()).try_for_each(|level| {
            let (fine, coarse) = (self.levels.level(level - 1)?, self.levels.level(level)?);
            graph.add(
                Kernel::new("halve", coarse.size(), HALVE).input_image("fine", fine).output_image("coarse", coarse),
            )
        })
    }
}

pub struct Occlusion {
    early_history: Import<u32>,
    late: Late,
}

struct Late {
    pyramid: Pyramid,
    camera: Parameter<[[f32; 4]; 4]>,
    histories: [Import<u32>; 2],
    removed: Import<u32>,
}

/// What both phases take, beyond a [`Culler`]'s inputs.
pub struct Inputs {
    pub depth: HostImage,
    pub pyramid: HostImage,
    /// With zeros, no rock is hidden.
    pub camera: [[f32; 4]; 4],
    /// A bit for each rock that was visible in the last frame, and room for this frame's.
    pub histories: [Span; 2],
    /// A word that starts as 0, and counts the rocks that are inside the frustum but not drawn.
    pub removed: Span,
}

/// Imports a bit for each rock, which only these graphs use.
fn history(graph: &mut Graph, name: &str, capacity: usize) -> Result<(Import<u32>, Flags)> {
    let words = graph.import(name, capacity.div_ceil(32))?;
    graph.declare_use(words, Use::COMPUTE, Use::COMPUTE)?;
    Ok((words, Flags::packed(words, 0, capacity)?))
}

impl Occlusion {
    /// Also gives the early and the late phase. The sizes are those of the depth image and the pyramid.
    pub fn new(gpu: &Gpu, capacity: usize, [size, pyramid_size]: [[usize; 2]; 2]) -> Result<(Self, Vec<Culler>)> {
        let (early, early_history) = Culler::with_test(gpu, "early", capacity, EARLY, |graph, test| {
            let (words, was_visible) = history(graph, "was visible", capacity)?;
            Ok((test.input_flags("was_visible", was_visible), words))
        })?;
        let (late_culler, late) = Culler::with_test(gpu, "late", capacity, LATE, |graph, test| {
            let depth = graph.import_image("depth", ImageInfo::new_2d(ImageFormat::Depth32, size).with_samples(4))?;
            let levels = graph
                .import_image("pyramid", ImageInfo::new_2d(ImageFormat::R32Float, pyramid_size).with_all_levels())?;
            graph.declare_image_use(depth, Use::DEPTH_ATTACHMENT, Use::DEPTH_ATTACHMENT)?;
            graph.declare_image_use(levels, Use::COMPUTE, Use::COMPUTE)?;
            let pyramid = Pyramid { depth, levels };
            graph.add(&pyramid)?;

            let (before, now) = (history(graph, "was visible", capacity)?, history(graph, "is visible", capacity)?);
            let (camera, removed) = (graph.parameter("camera")?, graph.import("removed", 1)?);
            graph.declare_use(removed, Use::HOST_WRITE, Use::HOST_READ)?;
            let test = test.functions(IS_HIDDEN).sampled_image("pyramid", levels).parameter("camera", camera);
            let test = test
                .input_flags("was_visible", before.1)
                .output_flags("is_visible", now.1)
                .output_array("removed", removed);
            Ok((test, Late { pyramid, camera, histories: [before.0, now.0], removed }))
        })?;
        Ok((Self { early_history, late }, vec![early, late_culler]))
    }

    /// Binds what the two phases' jobs take.
    pub fn bind(&self, jobs: &mut [Job], inputs: &Inputs) -> Result<()> {
        let Late { pyramid, camera, histories, removed } = &self.late;
        jobs[0].bind(self.early_history, inputs.histories[0])?;
        jobs[1]
            .bind(histories[0], inputs.histories[0])?
            .bind(histories[1], inputs.histories[1])?
            .bind(*removed, inputs.removed)?;
        jobs[1]
            .bind_image(pyramid.depth, inputs.depth)?
            .bind_image(pyramid.levels, inputs.pyramid)?
            .set(*camera, &inputs.camera)?;
        Ok(())
    }
}
