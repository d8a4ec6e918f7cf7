//! Turns a stored image of any form into planes of the size that is needed.

use fearless_simd::dispatch;

use super::resize::{Filter, resize};
use super::resize_mnist::{self, SIDE, SMALL_SIDE};
use super::{Kernel, convert, rows};
use crate::image::{Form, Rows, Storage, Stored, Window};
use crate::memory::LineBytes;

/// Working space, and the filters that were last used.
#[derive(Default)]
pub(crate) struct Cutter {
    filters: [Filter; 2],
    upright: LineBytes,
    resizing: LineBytes,
    cut: LineBytes,
    planes: LineBytes,
}

impl Cutter {
    /// The whole image at `size`, as one plane or three.
    #[inline]
    pub fn resize<'a>(&'a mut self, kernel: Kernel, image: Stored<'a>, size: [usize; 2]) -> &'a [u8] {
        self.cut(kernel, image, size, Window::whole(size))
    }

    /// The `window` of the image at `size`. Nothing outside it is computed, and an image that is already
    /// right isn't copied.
    #[inline]
    pub fn cut<'a>(
        &'a mut self,
        kernel: Kernel,
        image: Stored<'a>,
        size: [usize; 2],
        window: Window,
    ) -> &'a [u8] {
        let Self { filters, upright, resizing, cut, planes } = self;
        let (Stored { mut bytes, form }, Kernel(level)) = (image, kernel);
        if form.storage == Storage::Transposed {
            let upright = upright.room(bytes.len());
            dispatch!(level, simd => rows::transpose(simd, Rows::tight(bytes, form.width, form.height), upright, form.width));
            bytes = upright;
        }
        let (image, (count, step)) = (Stored { bytes, form }, image.planes_and_step());
        let plane_len = window.height * window.width * step;
        // Rows that fill a vector go straight from the image to the planes. Narrower ones are joined first.
        let is_wide_crop = step == 3 && size == form.size() && window.size() != size && window.width >= 32;

        if is_mnist_to_32(form, size, window) {
            let (room, cut) = (resizing.room(2), cut.room(plane_len));
            dispatch!(level, simd => resize_mnist::resize(simd, bytes, room, cut));
            bytes = cut;
        } else if size != form.size() {
            filters[0].set(form.height, size[0], window.top..window.top + window.height);
            filters[1].set(form.width, size[1], window.left..window.left + window.width);
            let [down, across] = filters.each_ref().map(|filter| &filter.inputs);
            let inputs =
                Window { top: down.start, left: across.start, height: down.len(), width: across.len() };
            let cut = cut.room(count * plane_len);
            for (plane, target) in cut.chunks_exact_mut(plane_len).enumerate() {
                dispatch!(level, simd => resize(simd, image.rows(plane, inputs), step, filters, resizing, target));
            }
            bytes = cut;
        } else if window.size() != size && !is_wide_crop {
            let cut = cut.room(count * plane_len);
            for (plane, target) in cut.chunks_exact_mut(plane_len).enumerate() {
                kernel.copy_rows(image.rows(plane, window), target, window.width * step);
            }
            bytes = cut;
        }

        if form.storage == Storage::Interleaved {
            let rows = if is_wide_crop { image.rows(0, window) } else { Rows::tight(bytes, 1, plane_len) };
            let planes = planes.room(plane_len);
            dispatch!(level, _ => convert::deinterleave(rows, planes));
            bytes = planes;
        }
        bytes
    }
}

fn is_mnist_to_32(form: Form, size: [usize; 2], window: Window) -> bool {
    form.channels() == 1 && form.size() == [SMALL_SIDE; 2] && size == [SIDE; 2] && window.size() == size
}
