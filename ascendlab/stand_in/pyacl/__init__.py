"""pyACL, the vendor's `import acl`, over the same C prototypes as everything else."""
