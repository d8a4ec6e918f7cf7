//! What can be said about a recipe without its data.

use std::ops::RangeInclusive;

use super::{Draw, Method, Mixture, Recipe, Span};
use crate::error::{Result, ensure};

const SIDES: RangeInclusive<usize> = 8..=512;
const MAX_EPOCH_LEN: u64 = 1 << 48;

impl Recipe {
    /// Checks each setting's range, and that the settings fit one another. A loader's `build` does
    /// this too, and also checks them against the data.
    ///
    /// # Errors
    ///
    /// If one doesn't. The message names its key, and says what to write.
    pub fn check(&self) -> Result<()> {
        let Self {
            seed: _,
            shuffle: _,
            threshold: _,
            epoch_len,
            fixed,
            per_epoch,
            label_map,
            label_noise,
            size,
            channels,
            digit_size,
            shear,
            rotate,
            scale,
            shift,
            method,
            palette,
            aligned,
            quota,
            contrast,
            brightness,
            blur,
            sigma,
            noise_probability,
            impulse,
        } = self;
        let epoch_len = epoch_len.unwrap_or(1);
        ensure!(
            (1..=MAX_EPOCH_LEN).contains(&(epoch_len as u64)),
            Settings,
            "epoch_len is {epoch_len}; write a number from 1 to {MAX_EPOCH_LEN}"
        );
        ensure!(
            !fixed || per_epoch.is_empty(),
            Settings,
            "fixed makes all epochs alike, and per_epoch makes them differ; turn one of them off"
        );
        ensure!(
            label_map.as_ref().is_none_or(|map| !map.is_empty()),
            Settings,
            "label_map is empty; list a label for each class"
        );
        check_probability("label_noise", *label_noise)?;

        ensure!(
            SIDES.contains(&size.height) && SIDES.contains(&size.width),
            Settings,
            "size is {size}; write sides from {} to {}, such as 28",
            SIDES.start(),
            SIDES.end()
        );
        ensure!(
            matches!(channels, 1 | 3),
            Settings,
            "channels is {channels}; write 1 for grey, or 3 for colour"
        );
        let (side, longest) = (digit_size.unwrap_or(1), size.height.max(size.width));
        ensure!(
            (1..=longest).contains(&side),
            Settings,
            "digit_size is {side}, which doesn't fit a size of {size}; write a number from 1 to {}, or a larger size",
            size.height.min(size.width)
        );

        // The limits of the warp keep every point within the 16 whole bits that the kernel has for it.
        check_span("shear", *shear, -60.0..=60.0, "degrees")?;
        check_span("rotate", *rotate, -360.0..=360.0, "degrees")?;
        check_span("scale", *scale, 0.1..=10.0, "a factor")?;
        check_span("shift", *shift, -512.0..=512.0, "whole pixels")?;
        ensure!(
            shift.low.fract() == 0.0 && shift.high.fract() == 0.0,
            Settings,
            "shift is {shift}; write whole pixels, such as 3"
        );

        let mixture = Mixture::new(method)?;
        palette.check(mixture.has(Method::TwoColor))?;
        for method in mixture.methods() {
            ensure!(
                palette.0.iter().any(|&color| Some(color) != method.hiding_color()),
                Settings,
                "{method} would hide every digit in the palette's one colour; list another"
            );
        }
        ensure!(
            !quota || aligned.is_some(),
            Settings,
            "quota makes the counts of aligned exact; set aligned, or turn quota off"
        );
        if let Some(probability) = *aligned {
            check_probability("aligned", probability)?;
            ensure!(
                !mixture.has(Method::Plain),
                Settings,
                "plain has no background to align; take it out of the methods, or turn aligned off"
            );
            ensure!(
                !(per_epoch.contains(&Draw::Background) && mixture.methods().any(Method::needs_backgrounds)),
                Settings,
                "aligned picks each digit's background, so an epoch can't share one; take background out of \
                 per_epoch, or turn aligned off"
            );
        }

        check_span("contrast", *contrast, 0.0..=4.0, "a factor")?;
        check_span("brightness", *brightness, -1.0..=1.0, "a fraction of full scale")?;
        check_span("blur", *blur, 0.0..=8.0, "a standard deviation in pixels")?;
        check_noise(*sigma, *noise_probability)?;
        check_span("impulse", *impulse, 0.0..=1.0, "a probability")
    }
}

pub(crate) fn check_noise(sigma: Span, probability: f64) -> Result<()> {
    let high = sigma.high;
    ensure!(
        !(high > 1.0 && high <= 255.0),
        Settings,
        "sigma is a fraction of full scale, and {high} is above 1; for {high} grey levels write {high}/255 = {:.3}",
        high / 255.0
    );
    check_span("sigma", sigma, 0.0..=1.0, "a fraction of full scale")?;
    check_probability("noise_probability", probability)
}

fn check_span(key: &str, span: Span, limits: RangeInclusive<f32>, unit: &str) -> Result<()> {
    let (Span { low, high }, (least, most)) = (span, (limits.start(), limits.end()));
    for value in [low, high] {
        ensure!(
            limits.contains(&value),
            Settings,
            "{key} can't be {value}; write {unit} from {least} to {most}"
        );
    }
    ensure!(low <= high, Settings, "{key} runs backwards from {low} to {high}; write the lower one first");
    Ok(())
}

fn check_probability(key: &str, value: f64) -> Result<()> {
    ensure!(
        (0.0..=1.0).contains(&value),
        Settings,
        "{key} is {value}; write a probability from 0 to 1, such as 0.9"
    );
    Ok(())
}
