import json
import numpy as np
from ascendlab import acl, workbook
from ascendlab.projects.atc import build_models

def load(entry):
    folder = workbook.scratch("21-exercise")
    (folder / "op.json").write_text(json.dumps([entry]))
    for model in build_models(folder / "op.json", folder, "Ascend910B1"):
        data = model.read_bytes()
        acl.check(acl.aclopLoad(data, len(data)))

def nd(*shape):
    return {"format": "ND", "shape": list(shape), "type": "float"}

def linear(x, w):
    (m, k), n = x.shape, len(w)
    load({"op": "MatMul", "input_desc": [nd(*a.shape) for a in (x, w)], "output_desc": [nd(m, n)],
          "attr": [dict(name=f"transpose_x{i}", type="bool", value=i == 2) for i in (2, 1)]})
    inputs, out = [acl.DeviceArray.from_numpy(a) for a in (x, w)], acl.DeviceArray((m, n), np.float32)
    acl.run_model("MatMul", inputs, [out], {"transpose_x1": False, "transpose_x2": True})
    acl.synchronize()
    return out.numpy()
