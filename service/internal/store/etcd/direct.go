package etcd

import (
	"context"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

func (c *connection) RemoveDirectUsers(ctx context.Context) error {
	if c.database != nil {
		return nil
	}
	return c.do(ctx, func(ctx context.Context) error {
		// A role is deleted after its user, so the roles list all that is left.
		list, err := c.client.RoleList(ctx)
		if err != nil {
			return err
		}
		for _, name := range list.Roles {
			if _, ofTenant := IDOf(name); ofTenant || name == "berth-probe" {
				if err := c.removeDirectUser(ctx, name); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// removeDirectUser deletes a user of Berth 0.2.0, and the role of the same name.
func (c *connection) removeDirectUser(ctx context.Context, name string) error {
	if c.database != nil {
		return nil
	} else if _, err := c.client.UserDelete(ctx, name); unless(err, rpctypes.ErrUserNotFound) != nil {
		return err
	}
	_, err := c.client.RoleDelete(ctx, name)
	return unless(err, rpctypes.ErrRoleNotFound)
}
