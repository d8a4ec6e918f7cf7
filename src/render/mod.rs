//! Plans to pixels: runs the kernel's stages and the user's transforms for one sample after another.

mod queue;
mod transform;

use std::cell::Cell;
use std::mem;

use rand::Rng;

pub(crate) use queue::PlanQueue;
pub use transform::{DigitEdit, PictureEdit};
pub(crate) use transform::{EditDigit, EditPicture, Transform};

use crate::element::{Dtype, Layout};
use crate::image::{Canvas, Rows};
use crate::kernel::{
    Ahead, Blend, Blur, Cutter, Floats, Kernel, Lookahead, NoiseSeed, Normalization, PastCache, RowsAhead,
    Warp, WarpRoom,
};
use crate::memory::{LINE, LineBytes};
use crate::plan::{Plan, Sample};
use crate::random::{Key, Purpose, SampleRng};
use crate::recipe::Method;

/// The checked settings that turn a plan into output.
#[derive(Clone)]
pub(crate) struct Renderer {
    pub kernel: Kernel,
    pub canvas: Canvas,
    pub digit_size: [usize; 2],
    pub threshold: Option<u8>,
    pub digit_transform: Option<Transform<EditDigit>>,
    pub picture_transform: Option<Transform<EditPicture>>,
    pub dtype: Dtype,
    pub layout: Layout,
    pub normalization: Option<Normalization>,
}

/// Where one sample goes.
pub(crate) struct Output<'a> {
    /// May be memory that was never written, so every byte must be written and none read before that.
    pub bytes: &'a mut [u8],
    /// For floats in a batch that is too large for the cache.
    pub past_cache: Option<&'a PastCache>,
}

/// Working space, which grows to what the canvas needs.
#[derive(Default)]
pub(crate) struct Scratch {
    digit: DigitScratch,
    background: Cutter,
    /// A stage that can't work in place goes from one of these to the other.
    pictures: [LineBytes; 2],
    blur: LineBytes,
}

#[derive(Default)]
struct DigitScratch {
    cutter: Cutter,
    warp: WarpRoom,
    mask: LineBytes,
}

impl Scratch {
    /// Lends this thread's own. A transform that draws from another loader meanwhile gets a new one.
    pub fn with(work: impl FnOnce(&mut Self)) {
        thread_local!(static IDLE: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
        let mut scratch = IDLE.take().unwrap_or_default();
        work(&mut scratch);
        IDLE.set(Some(scratch));
    }
}

impl Renderer {
    pub fn sample_bytes(&self) -> usize {
        self.canvas.values() * self.dtype.size()
    }

    /// Writes one sample to `output`, fetches a later one's background meanwhile, and returns the sample's mask.
    pub fn render<'a>(
        &self,
        key: Key,
        plan: &'a Plan,
        noise: &NoiseSeed,
        next_background: RowsAhead,
        scratch: &'a mut Scratch,
        Output { bytes: mut output, past_cache }: Output,
    ) -> &'a [u8] {
        let (&Self { kernel, canvas, .. }, sample) = (self, &plan.sample);
        let (plane, values) = (canvas.plane(), canvas.values());
        let rng = |purpose| SampleRng(key.stream(purpose, sample.digit, plan.visit));
        let mask = self.mask(plan, &mut scratch.digit, rng);

        let [mut picture, mut spare] =
            scratch.pictures.each_mut().map(|picture| picture.room(3 * plane + LINE));
        let blur = Blur::new(sample.blur);
        if (self.dtype, self.layout, canvas.channels) == (Dtype::U8, Layout::Nchw, 3) && blur.is_none() {
            // These planes are already the output, so they are made in place.
            picture = mem::take(&mut output);
        }

        let fetched = Lookahead(if past_cache.is_some() { &[] } else { output });
        let mut ahead = Ahead { background: next_background, output: fetched, is_noisy: sample.sigma > 0.0 };
        if canvas.channels == 1 && sample.method == Method::Plain && self.picture_transform.is_none() {
            // The grey of three equal channels is that channel.
            picture[..plane].copy_from_slice(mask);
        } else {
            let background = match sample.background {
                Some(_) => scratch.background.cut(kernel, plan.background, plan.background_size, plan.crop),
                None => &[],
            };
            kernel.blend(blend(sample, background), mask, picture, &mut ahead);
            if let Some(transform) = &self.picture_transform {
                let (planes, Canvas { height, width, .. }) = (&mut picture[..3 * plane], canvas);
                let edit = PictureEdit { planes, mask, height, width, label: sample.label };
                (transform.apply)(edit, &mut rng(Purpose::PictureTransform));
            }
            if canvas.channels == 1 {
                kernel.to_grey(picture, &mut spare[..plane]);
                mem::swap(&mut picture, &mut spare);
            }
        }

        if sample.contrast != 1.0 {
            picture[..values]
                .chunks_exact_mut(plane)
                .for_each(|plane| kernel.stretch_contrast(sample.contrast, plane));
        }
        if sample.brightness != 0.0 {
            kernel.brighten(sample.brightness, &mut picture[..values]);
        }
        if let Some(blur) = &blur {
            kernel.blur(blur, canvas, picture, &mut scratch.blur, spare);
            mem::swap(&mut picture, &mut spare);
        }
        let picture = &mut picture[..values];
        if sample.sigma > 0.0 {
            kernel.add_noise(noise, sample.sigma, picture, &mut ahead);
        }
        if sample.impulse > 0.0 {
            let mut seed = [0; _];
            rng(Purpose::Impulse).fill_bytes(&mut seed);
            kernel.add_impulses(&seed, sample.impulse, picture);
        }
        ahead.background.fetch_rest();
        if !output.is_empty() {
            self.deliver(picture, &mut spare[..values], Output { bytes: output, past_cache });
        }
        mask
    }

    /// The digit on its canvas, as it will be blended.
    #[inline]
    fn mask<'a>(
        &self,
        plan: &'a Plan,
        scratch: &'a mut DigitScratch,
        rng: impl Fn(Purpose) -> SampleRng,
    ) -> &'a [u8] {
        let (&Self { kernel, canvas, digit_size: [height, width], .. }, sample) = (self, &plan.sample);
        let digit = &scratch.cutter.resize(kernel, plan.digit, self.digit_size)[..height * width];
        let warp = Warp {
            shear: sample.shear,
            rotate: sample.rotate,
            scale: sample.scale,
            shift: [sample.shift_y, sample.shift_x],
        };
        let is_in_place = self.digit_size == canvas.size() && warp.only_shifts() && warp.shift == [0, 0];
        if is_in_place && self.digit_transform.is_none() && self.threshold.is_none() {
            return digit;
        }

        let mask = scratch.mask.room(canvas.plane() + LINE);
        if is_in_place {
            mask[..digit.len()].copy_from_slice(digit);
        } else {
            kernel.warp(warp, Rows::tight(digit, height, width), canvas, &mut scratch.warp, mask);
        }
        let mask = &mut mask[..canvas.plane()];
        if let Some(transform) = &self.digit_transform {
            let edit =
                DigitEdit { pixels: mask, height: canvas.height, width: canvas.width, label: sample.label };
            (transform.apply)(edit, &mut rng(Purpose::DigitTransform));
        }
        if let Some(level) = self.threshold {
            kernel.threshold(level, mask);
        }
        mask
    }

    /// From planes of bytes to the loader's type and layout.
    #[inline]
    fn deliver(&self, planes: &[u8], spare: &mut [u8], Output { bytes: output, past_cache }: Output) {
        let layout = if self.canvas.channels == 1 { Layout::Nchw } else { self.layout };
        let bytes = match (self.dtype, layout) {
            (Dtype::U8, Layout::Nchw) => return output.copy_from_slice(planes),
            (Dtype::U8, Layout::Nhwc) => return self.kernel.interleave(planes, output),
            (Dtype::F32, Layout::Nchw) => planes,
            (Dtype::F32, Layout::Nhwc) => {
                self.kernel.interleave(planes, spare);
                spare
            }
        };
        let plane = (layout == Layout::Nchw).then(|| self.canvas.plane());
        let how = Floats { plane, normalization: self.normalization.as_ref(), past_cache };
        self.kernel.to_floats(how, bytes, bytemuck::cast_slice_mut(output));
    }
}

fn blend<'a>(sample: &Sample, background: &'a [u8]) -> Blend<'a> {
    // Where a method draws no colour, its ink is white and its paper black.
    let (ink, paper) = (sample.digit_color.unwrap_or([255; 3]), sample.background_color.unwrap_or([0; 3]));
    match sample.method {
        Method::Inverse => Blend::Inverse(background),
        Method::RandomColor | Method::White => Blend::ColorOnPicture(ink, background),
        Method::TwoColor | Method::ColorInk | Method::ColorPaper => Blend::ColorOnColor(ink, paper),
        Method::Difference => Blend::Difference(background),
        Method::Plain => Blend::Plain,
    }
}
