import pytest

from naql.readers.mojibake import detect_mojibake


@pytest.mark.parametrize(
    "text",
    [
        "NaOH + HCl → NaCl + H2O; AgNO3 + NaCl → AgCl + NaNO3; CaCO3 → CaO + CO2 ",
        "thin[θɪn] that[ðæt] bath[bæθ] catch[kætʃ] ",
        "energy|E|kWh charge|Q|mAh pressure|p|kPa torque|M|N·m ",
        "unsortedData histogramBins sumBufferIn getValue(rowIndex) ",
        "L´été où Élodie à Besançon: Größe, Übermaß, São João, ½×¼ at 5°C±2µm ",
    ],
)
def test_notation_is_not_mojibake(text):
    assert detect_mojibake(text * 10) is None


def test_legacy_font_without_accents_is_unreadable():
    text = "Hkkjr ns'k gSaA fgUnh Hkk\"kk cgqr yksxksa dks fy[kuk vkSj i<+uk fdrkc ljdkj jktk dke fnYyh "
    text += "esaA thou xkaO nksLr ckn jgrk djrk pkgrk ogkA ;gkA lHkh vPNk fQj ftlds mlds dqN ughaA cPps "
    assert "legacy font" in detect_mojibake(text).reason
