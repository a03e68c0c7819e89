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

def shifted(x, shifts):
    column = np.float32(shifts).reshape((-1,) + (1,) * x.ndim)
    shape = (len(shifts), *x.shape)
    load({"op": "Add", "input_desc": [nd(*column.shape), nd(*x.shape)], "output_desc": [nd(*shape)]})
    inputs, out = [acl.DeviceArray.from_numpy(a) for a in (column, x)], acl.DeviceArray(shape, np.float32)
    acl.run_model("Add", inputs, [out])
    acl.synchronize()
    return out.numpy()
