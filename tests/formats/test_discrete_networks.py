"""bnlearn and pgmpy read our NET and BIF files, and we read theirs."""

import math

import pytest

import cgapp
from cgapp.formats import parse_structure, read_structure, to_bif, to_hugin
from cgapp.formats.bif import bif_names, bif_states
from cgapp.formats.exports import NETWORK_FORMATS
from cgapp.formats.hugin import hugin_names, hugin_states
from tests.programs import in_r

FORMATS = {"net": (to_hugin, hugin_names, hugin_states), "bif": (to_bif, bif_names, bif_states)}


def respelled(data, names, states):
    """The table with the names and levels of a file."""
    columns = {name: data.frame[name].map(states(levels)) for name, levels in data.levels.items()}
    return data.frame.assign(**columns).rename(columns=names(data.variables))


@pytest.mark.parametrize("ending", FORMATS)
def test_bnlearn_gives_each_row_the_models_probability(punctuated, ending, tmp_path):
    write, names, states = FORMATS[ending]
    (tmp_path / "ours").write_text(write(punctuated, required=punctuated.arrows[:2]), encoding="utf-8")
    respelled(punctuated.data, names, states).to_csv(tmp_path / "rows.csv", index=False)
    code = f"""
        options(warn = 2, digits = 15); network <- read.{ending}("ours")
        rows <- read.csv("rows.csv", colClasses = "character")
        for (name in names(rows)) rows[[name]] <- factor(rows[[name]], dimnames(network[[name]]$prob)[[1]])
        writeLines(as.character(logLik(network, rows, by.sample = TRUE)))
    """
    found = [float(line) for line in in_r("bnlearn", code, tmp_path)]
    assert found == pytest.approx(punctuated.log_density(punctuated.data.frame))


def test_pgmpy_gives_each_row_the_models_probability_and_its_bif_comes_back(punctuated):
    from pgmpy.readwrite import BIFReader, BIFWriter

    data = punctuated.data
    network = BIFReader(string=to_bif(punctuated, required=punctuated.arrows[:2])).get_model()
    rows = respelled(data, bif_names, bif_states).head(20).to_dict("records")
    found = [math.log(network.get_state_probability(row)) for row in rows]
    assert found == pytest.approx(punctuated.log_density(data.frame.head(20)))
    assert parse_structure(str(BIFWriter(network)), data).arrows == punctuated.arrows


def test_bnlearn_sees_both_nodes_where_a_level_has_brackets(cases, tmp_path):
    model = cgapp.fit(cgapp.load(cases / "brackets-in-level.csv"), [("load", "fails")])
    (tmp_path / "a.net").write_text(to_hugin(model), encoding="utf-8")
    code = 'writeLines(unlist(dimnames(read.net("a.net")$fails$prob)))'
    assert in_r("bnlearn", code, tmp_path) == ["no", "yes", "heavy [over 80]", "light"]
    assert "“heavy (over 80)” is “heavy [over 80]”" in NETWORK_FORMATS[".net"].note(cgapp.Analysis(model.data))


def test_bif_refuses_measurements(rats):
    with pytest.raises(cgapp.InputError, match="no measurements, such as w1 and w2"):
        to_bif(cgapp.fit(rats, []))


def test_every_file_that_bnlearn_writes_is_read(cases, tmp_path):
    code = f"""
        rain <- read.csv("{cases / "rain.csv"}", stringsAsFactors = TRUE)
        network <- model2network("[rain][mud|rain][slip|mud:rain]"); fitted <- bn.fit(network, rain)
        write.bif("a.bif", fitted); write.dsc("a.dsc", fitted); write.net("a.net", fitted); write.dot("a.dot", network)
        write.csv(amat(network), "a.csv"); write.csv2(amat(network), "a.csv2"); write.table(amat(network), "a.table")
        write.csv(arcs(network), "a.arcs"); write.table(arcs(network), "a.arcs2")
        write.dot("class.dot", cpdag(model2network("[rain][mud|rain][slip|mud]")))
    """
    in_r("bnlearn", code, tmp_path)
    data = cgapp.load(cases / "rain.csv")
    found = {path.suffix: read_structure(path, data).arrows for path in tmp_path.glob("a.*")}
    assert len(found) == 9
    assert found == dict.fromkeys(found, (("mud", "slip"), ("rain", "mud"), ("rain", "slip")))
    undirected = read_structure(tmp_path / "class.dot", data)
    assert undirected.arrows == ()
    assert cgapp.graph.equivalent(undirected.network, [("rain", "mud"), ("mud", "slip")])
