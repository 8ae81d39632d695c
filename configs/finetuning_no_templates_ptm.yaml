# Fine-tuning with the PAE head and no templates: the architecture of model_3_ptm.
extends: finetuning_ptm.yaml
data: {msa_rows: 512, templates: 0}
predict: {msa_rows: 512, templates: 0}
model:
  templates: {enabled: false}
