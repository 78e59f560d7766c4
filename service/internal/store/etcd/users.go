package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// NumberedUser is the name of a tenant's user after a number of rotations.
func NumberedUser(id string, number int32) string {
	if number == 0 {
		return User(id)
	}
	return fmt.Sprintf("%s-%d", User(id), number)
}

func usersKey(id string) string { return "berth/v1/users/" + id }

// SetUsers records a user before it makes it and after it has deleted it, so a call that is cut short leaves none unrecorded.
func (c *connection) SetUsers(ctx context.Context, id string, numbers ...int32) error {
	wanted := ordered(numbers)
	return c.do(ctx, func(ctx context.Context) error {
		recorded, err := c.users(ctx, id)
		if err != nil {
			return err
		}
		if all := ordered(slices.Concat(recorded, wanted)); !slices.Equal(all, recorded) {
			if err := c.recordUsers(ctx, id, all); err != nil {
				return err
			}
		}
		if err := c.addUsers(ctx, id, wanted); err != nil {
			return err
		}
		unwanted := slices.DeleteFunc(recorded, func(number int32) bool { return slices.Contains(wanted, number) })
		if err := c.deleteUsers(ctx, id, unwanted); err != nil || len(unwanted) == 0 {
			return err
		}
		return c.recordUsers(ctx, id, wanted)
	})
}

func ordered(numbers []int32) []int32 { return slices.Compact(slices.Sorted(slices.Values(numbers))) }

// users returns the numbers that are recorded for an ID.
func (c *connection) users(ctx context.Context, id string) (numbers []int32, err error) {
	response, err := c.client.Get(ctx, usersKey(id))
	if err != nil {
		return nil, err
	} else if len(response.Kvs) == 0 {
		return []int32{0}, nil
	}
	for text := range strings.FieldsSeq(strings.ReplaceAll(string(response.Kvs[0].Value), ",", " ")) {
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("the key %s is damaged: %w", usersKey(id), err)
		}
		numbers = append(numbers, int32(number))
	}
	return numbers, nil
}

func (c *connection) recordUsers(ctx context.Context, id string, numbers []int32) error {
	var texts []string
	for _, number := range numbers {
		texts = append(texts, strconv.Itoa(int(number)))
	}
	_, err := c.client.Put(ctx, usersKey(id), strings.Join(texts, ","))
	return err
}

func (c *connection) addUsers(ctx context.Context, id string, numbers []int32) error {
	for _, number := range numbers {
		if err := c.addUser(ctx, NumberedUser(id, number), User(id), Root(id)); err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) deleteUsers(ctx context.Context, id string, numbers []int32) error {
	for _, number := range numbers {
		if _, err := c.client.UserDelete(ctx, NumberedUser(id, number)); unless(err, rpctypes.ErrUserNotFound) != nil {
			return err
		}
	}
	return nil
}

// addUser makes a user whose role may read and write under prefix. The role is given last, so a user that has it is complete.
func (c *connection) addUser(ctx context.Context, name, role, prefix string) error {
	user, err := c.client.UserGet(ctx, name)
	if err == nil && slices.Contains(user.Roles, role) {
		return nil
	} else if err != nil && !errors.Is(err, rpctypes.ErrUserNotFound) {
		return err
	}
	if err := c.addRole(ctx, role, prefix); err != nil {
		return err
	}
	_, err = c.client.UserAddWithOptions(ctx, name, "", &clientv3.UserAddOptions{NoPassword: true})
	if unless(err, rpctypes.ErrUserAlreadyExist) != nil {
		return err
	}
	_, err = c.client.UserGrantRole(ctx, name, role)
	return err
}

// addRole leaves alone a role that has a permission, since its quota may have made it read-only.
func (c *connection) addRole(ctx context.Context, name, prefix string) error {
	if _, err := c.client.RoleAdd(ctx, name); errors.Is(err, rpctypes.ErrRoleAlreadyExist) {
		if role, err := c.client.RoleGet(ctx, name); err != nil || len(role.Perm) > 0 {
			return err
		}
	} else if err != nil {
		return err
	}
	_, err := c.client.RoleGrantPermission(ctx, name, prefix, clientv3.GetPrefixRangeEnd(prefix), clientv3.PermissionType(clientv3.PermReadWrite))
	return err
}

// IDOf undoes [NumberedUser].
func IDOf(user string) (id string, ok bool) {
	rest, ok := strings.CutPrefix(user, User(""))
	id, _, _ = strings.Cut(rest, "-")
	return id, ok
}
