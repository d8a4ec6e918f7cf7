//! A recipe's part of the fingerprint that checkpoints and exports store.
//!
//! Stored fingerprints must go on matching. So no name or spelling here may change, and a setting
//! that is off has no entry.

use std::collections::BTreeSet;

use super::{Draw, Method, Mixture, Recipe, Span};

/// The entries that checkpoints have had since format 1 began.
const FIRST_ENTRIES: [&str; 7] = ["seed", "shuffle", "epoch_len", "methods", "palette", "alignment", "noise"];

impl Recipe {
    /// The recipe must be checked, and have its `shuffle` filled in. `digits` is how many the loader has.
    #[deny(unused_variables)]
    pub(crate) fn fingerprint(&self, digits: usize) -> impl Iterator<Item = (&'static str, String)> {
        // With no `..` here, and unused variables denied, a setting that is forgotten doesn't compile.
        let Self {
            seed,
            shuffle,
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
            threshold,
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
        let mixture = Mixture::new(method).expect("the recipe is checked");
        let strength = |draw, span: &Span| self.uses(draw).then(|| span.to_string());
        let is_noisy = self.uses(Draw::Sigma) && *noise_probability > 0.0;
        let varies = |draw: &&Draw| match draw {
            Draw::Method => mixture.methods().count() > 1,
            Draw::Background => mixture.methods().any(Method::needs_backgrounds),
            Draw::Sigma if !is_noisy => false,
            _ => self.span(**draw).is_some_and(|span| span.low < span.high),
        };
        let shared: BTreeSet<_> = per_epoch.iter().filter(varies).collect();
        let entries = [
            ("seed", Some(seed.to_string())),
            ("shuffle", shuffle.map(|it| it.to_string())),
            ("epoch_len", Some(epoch_len.unwrap_or(digits).to_string())),
            ("fixed", fixed.then(|| fixed.to_string())),
            ("per_epoch", (!shared.is_empty()).then(|| spaced(shared))),
            ("label_map", label_map.as_ref().map(spaced)),
            ("label_noise", (*label_noise > 0.0).then(|| label_noise.to_string())),
            ("size", (*size != 32.into()).then(|| size.to_string())),
            ("channels", (*channels != 3).then(|| channels.to_string())),
            (
                "digit_size",
                digit_size.filter(|&side| side != size.height.min(size.width)).map(|it| it.to_string()),
            ),
            ("shear", strength(Draw::Shear, shear)),
            ("rotate", strength(Draw::Rotate, rotate)),
            ("scale", strength(Draw::Scale, scale)),
            ("shift", strength(Draw::Shift, shift)),
            ("threshold", threshold.map(|it| it.to_string())),
            ("methods", Some(mixture.to_string())),
            ("palette", mixture.methods().any(Method::needs_palette).then(|| palette.to_string())),
            ("alignment", aligned.map(|it| it.abs().to_string())),
            ("quota", quota.then(|| quota.to_string())),
            ("contrast", strength(Draw::Contrast, contrast)),
            ("brightness", strength(Draw::Brightness, brightness)),
            ("blur", strength(Draw::Blur, blur)),
            ("noise", is_noisy.then(|| format!("sigma {sigma}, probability {noise_probability}"))),
            ("impulse", strength(Draw::Impulse, impulse)),
        ];
        entries.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }

    /// Whether it draws only what release 0.1.0 could, whose streams must all stay available.
    pub(crate) fn is_of_first_release(&self) -> bool {
        self.fingerprint(0).all(|(name, _)| FIRST_ENTRIES.contains(&name))
            && self.methods().into_iter().all(|method| method <= Method::Plain)
    }
}

fn spaced(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}
