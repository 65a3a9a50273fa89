//! What happens to a job's data: it is opened, sealed, both, or only copied.

use shoal_formats::{Direction, Geometry, Payload};

#[derive(Clone, Default)]
pub(crate) struct Conversion {
    /// The key of the input, if that is to be decrypted.
    pub(crate) opening: Option<Payload>,
    /// The key of the output, if that is to be encrypted.
    pub(crate) sealing: Option<Payload>,
}

impl Conversion {
    pub(crate) fn input_geometry(&self) -> Geometry {
        self.opening.as_ref().map_or(Geometry::PLAIN, |key| key.geometry(Direction::Decrypt))
    }

    pub(crate) fn output_geometry(&self) -> Geometry {
        self.sealing.as_ref().map_or(Geometry::PLAIN, |key| key.geometry(Direction::Encrypt))
    }

    pub(crate) fn is_authenticated(&self) -> bool {
        self.opening.iter().chain(&self.sealing).all(|key| !key.format().is_legacy())
    }

    pub(crate) fn is_copy(&self) -> bool {
        self.opening.is_none() && self.sealing.is_none()
    }
}
