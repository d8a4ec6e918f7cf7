//! Plans to pixels: runs the kernel's stages and the user's transforms for one sample after another.

use std::sync::Arc;

use crate::image::sealed::Dtype;
use crate::image::{Layout, PLANE, Picture, Plane, VALUES};
use crate::kernel::{Blend, Kernel, Lookahead, Normalization};
use crate::plan::{Method, Plan, Sample};
use crate::random::{Key, Purpose, SampleRng};

type Apply<const N: usize> = dyn Fn(&mut [u8; N], &mut SampleRng) + Send + Sync;

/// A user's change to an image of `N` bytes.
#[derive(Clone)]
pub(crate) struct Transform<const N: usize> {
    pub name: String,
    pub apply: Arc<Apply<N>>,
}

/// The checked settings that turn a plan into output.
#[derive(Clone)]
pub(crate) struct Renderer {
    pub kernel: Kernel,
    pub dtype: Dtype,
    pub layout: Layout,
    pub normalization: Option<Normalization>,
    pub digit_transform: Option<Transform<PLANE>>,
    pub picture_transform: Option<Transform<VALUES>>,
}

/// Working space, small enough to stay in the first-level cache.
#[repr(C, align(64))]
pub(crate) struct Scratch {
    mask: Plane,
    picture: Picture,
    /// A source image in another form while it is read, and then the NHWC picture.
    spare: Picture,
}

impl Scratch {
    pub fn new() -> Self {
        Self { mask: [0; PLANE], picture: [0; VALUES], spare: [0; VALUES] }
    }

    /// The digit of the last sample, as it was blended.
    pub fn mask(&self) -> &Plane {
        &self.mask
    }
}

const SIZED: &str = "sources and batches hold whole images";

impl Renderer {
    /// Writes one sample to `output`, and meanwhile fetches `ahead`.
    pub fn render(
        &self,
        key: Key,
        Plan { sample, visit, noise, digit, background }: &Plan,
        ahead: Lookahead,
        Scratch { mask, picture, spare }: &mut Scratch,
        output: &mut [u8],
    ) {
        let kernel = self.kernel;
        let rng = |purpose| SampleRng(key.stream(purpose, sample.digit, *visit));

        let digit = digit.planes(kernel, spare);
        match digit.try_into() {
            Ok(small) => kernel.resize(small, picture, mask),
            Err(_) => mask.copy_from_slice(digit),
        }
        if let Some(transform) = &self.digit_transform {
            (transform.apply)(mask, &mut rng(Purpose::DigitTransform));
        }

        // Bytes in NCHW are already the output, so they are made in place.
        let (picture, output): (&mut Picture, &mut [u8]) = match (self.dtype, self.layout) {
            (Dtype::U8, Layout::Nchw) => (output.try_into().expect(SIZED), &mut []),
            _ => (picture, output),
        };
        let background = background.planes(kernel, spare).try_into().ok();
        // The output's memory is fetched during the longest stage.
        let ahead = [ahead, Lookahead(if sample.sigma == 0.0 { output } else { &[] })];
        kernel.blend(
            blend(sample, background).expect("a plan has what its method needs"),
            mask,
            picture,
            ahead,
        );
        if let Some(transform) = &self.picture_transform {
            (transform.apply)(picture, &mut rng(Purpose::PictureTransform));
        }
        if sample.sigma > 0.0 {
            kernel.add_noise(noise, sample.sigma, picture, Lookahead(output));
        }

        match (self.dtype, self.layout) {
            (Dtype::U8, Layout::Nchw) => {}
            (Dtype::U8, Layout::Nhwc) => kernel.interleave(picture, output.try_into().expect(SIZED)),
            (Dtype::F32, layout) => {
                let bytes = if layout == Layout::Nhwc {
                    kernel.interleave(picture, spare);
                    spare
                } else {
                    picture
                };
                kernel.to_floats(
                    bytes,
                    layout,
                    self.normalization.as_ref(),
                    bytemuck::from_bytes_mut(output),
                );
            }
        }
    }
}

fn blend<'a>(sample: &Sample, background: Option<&'a Picture>) -> Option<Blend<'a>> {
    Some(match sample.method {
        Method::Inverse => Blend::Inverse(background?),
        Method::RandomColor => Blend::ColorOnPicture(sample.digit_color?, background?),
        Method::TwoColor => Blend::ColorOnColor(sample.digit_color?, sample.background_color?),
        Method::Difference => Blend::Difference(background?),
        Method::Plain => Blend::Plain,
    })
}
