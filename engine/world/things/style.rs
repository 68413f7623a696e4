//! The fields of a [`Style`], which balls and parts share.

use std::sync::Arc;

use crate::frame::{Material, Style};
use crate::world::schema::field::Key;
use crate::world::schema::kinds::MATERIALS;
use crate::world::schema::value::{Paint, Value};

#[inline]
pub(super) fn is_of_style(key: Key) -> bool {
    use Key::{Crop, Font, Image, Layer, Material, Outline, Wrap};
    matches!(key, Image | Crop | Material | Outline | Layer | Font | Wrap)
}

pub(super) fn material_named(value: &Value) -> Option<Material> {
    use Material::{Flat, Glass, Metal, Neon, Wood};
    let name = value.to_text()?;
    MATERIALS
        .iter()
        .position(|known| **known == *name)
        .map(|it| [Metal, Flat, Wood, Glass, Neon][it])
}

pub(super) fn name_of_material(material: Material) -> Value {
    Value::text(MATERIALS[material as usize])
}

pub(super) fn get_style(style: Option<&Style>, key: Key) -> Value {
    let value = match key {
        Key::Layer => Some(Value::Count(style.map_or(0, |it| it.layer).into())),
        Key::Image => style.and_then(|it| it.image.clone()).map(Value::File),
        Key::Font => style.and_then(|it| it.font.clone()).map(Value::File),
        Key::Crop => style.and_then(|it| it.crop).map(|crop| Value::Crop(crop.into())),
        Key::Material => style.and_then(|it| it.material).map(name_of_material),
        Key::Wrap => style.and_then(|it| it.wrap).map(Value::Number),
        _ => style
            .and_then(|it| it.outline)
            .map(|color| Value::Paint(Paint { color, spelling: None })),
    };
    value.unwrap_or_default()
}

/// A thing with nothing set has no style, and so costs nothing more to keep or draw.
pub(super) fn set_style(style: &mut Option<Arc<Style>>, key: Key, value: Value) {
    if style.is_none() && (value == Value::Nil || value.number() == Some(0.0)) {
        return;
    }
    let own = Arc::make_mut(style.get_or_insert_default());
    let file = || if let Value::File(file) = &value { Some(file.clone()) } else { None };
    match key {
        Key::Layer => own.layer = value.to_f64() as i16,
        Key::Image => own.image = file(),
        Key::Font => own.font = file(),
        Key::Crop => own.crop = if let Value::Crop(crop) = value { Some(*crop) } else { None },
        Key::Material => own.material = material_named(&value),
        Key::Wrap => own.wrap = value.number(),
        _ => own.outline = if let Value::Paint(paint) = value { Some(paint.color) } else { None },
    }
    style.take_if(|it| **it == Style::default());
}
